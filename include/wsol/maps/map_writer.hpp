#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wsol/dist/communicator.hpp"
#include "wsol/metrics/types.hpp"
#include "wsol/records/output.hpp"
#include "wsol/records/provenance.hpp"

namespace wsol {

struct SavedMap {
  std::string id;
  int label = 0;  ///< Of the image, if the map is of its true class.
  ImageUse use = ImageUse::unseen;
};

/// The maps that one command saves, and what made them.
struct MapSet {
  std::string name;  ///< Such as "CUB.test". A folder can hold several sets.
  Settings source;   ///< MapSource::description().
  Provenance provenance;
  std::vector<SavedMap> maps;
};

/// Whether a MapWriter takes this for an HDF5 file, and not for a folder.
bool names_map_stack(const fs::path& path);

/// Throws an InputError if saving the set there would replace anything but maps that a MapWriter saved.
void check_map_place(const fs::path& path, const MapSet& set);

/// Saves maps exactly as they are scored: as <id>.npy in a folder, or in one HDF5 file that all ranks fill.
class MapWriter {
 public:
  /// An empty path saves nothing. Throws as check_map_place, or if another job is writing the folder. Collective.
  MapWriter(fs::path path, MapSet set, Communicator group);
  MapWriter(const MapWriter&) = delete;
  MapWriter& operator=(const MapWriter&) = delete;
  /// Without `finish`, an earlier HDF5 file stays as it was, and a folder stays marked as unfinished.
  ~MapWriter();

  /// Any thread may call these two. `image` is a place in the set.
  void save(std::int64_t image, const ScoreMap& map) const;
  /// For an image that gets no map, so that a folder does not keep an earlier one.
  void leave_out(std::int64_t image) const;
  /// Collective.
  void finish();

 private:
  fs::path file_of(std::int64_t image) const;

  fs::path path_;
  MapSet set_;
  Communicator group_;
  Output output_;
  fs::path unfinished_;  ///< The HDF5 file while it is filled.
  std::int64_t first_byte_ = 0;
};

}  // namespace wsol
