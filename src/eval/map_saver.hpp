#pragma once

#include <cstdint>
#include <filesystem>

#include "wsol/core/settings.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

/// Saves maps exactly as they are scored: as <id>.npy in a folder, or in one HDF5 file that all ranks fill.
class MapSaver {
 public:
  /// An empty path saves nothing. `source` is MapSource::description(). Throws as check_scoremap_output. Collective.
  MapSaver(std::filesystem::path path, Split split, Settings source, Communicator group);
  MapSaver(const MapSaver&) = delete;
  MapSaver& operator=(const MapSaver&) = delete;
  /// Without `finish`, an earlier HDF5 file stays as it was, and a folder stays marked as unfinished.
  ~MapSaver();

  /// Any thread may call this.
  void save(std::int64_t image, const ScoreMap& map) const;
  /// Collective.
  void finish();

 private:
  std::filesystem::path path_;
  Split split_;
  Settings source_;
  Communicator group_;
  std::filesystem::path unfinished_;  ///< The HDF5 file while it is filled.
  std::int64_t first_byte_ = 0;
};

}  // namespace wsol
