#pragma once

#include <cstdint>
#include <filesystem>

#include "wsol/data/split.hpp"

namespace wsol {

/// Saves maps exactly as they are scored: as <id>.npy in a folder, or in one HDF5 file that all ranks fill.
class MapSaver {
 public:
  /// An empty path saves nothing. Collective.
  MapSaver(std::filesystem::path path, Split split, Communicator group);
  MapSaver(const MapSaver&) = delete;
  MapSaver& operator=(const MapSaver&) = delete;
  /// Without `finish`, an earlier HDF5 file stays as it was.
  ~MapSaver();

  /// Any thread may call this.
  void save(std::int64_t image, const ScoreMap& map) const;
  /// Collective.
  void finish();

 private:
  std::filesystem::path path_;
  Split split_;
  Communicator group_;
  std::filesystem::path unfinished_;  ///< The HDF5 file while it is filled.
  std::int64_t first_byte_ = 0;
};

}  // namespace wsol
