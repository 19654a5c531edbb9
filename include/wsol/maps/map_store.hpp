#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/core/files.hpp"
#include "wsol/maps/raw_map.hpp"
#include "wsol/records/provenance.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

/// Maps in files, each under a name. Any number of threads may call these at once.
class MapStore {
 public:
  virtual ~MapStore() = default;

  /// The names that an image's map may have, the preferred first.
  virtual std::vector<std::string> names_for(std::string_view id) const = 0;
  /// Where names are looked for, as a message's ending.
  virtual std::string layout() const = 0;
  virtual bool contains(const std::string& name) const = 0;
  /// What a MapWriter recorded of the maps of a Split::by_class, which is nothing for a user's own. Throws an
  /// InputError if it did not finish, or if they are of several models, of other classes than the labels, or of images
  /// that the model saw.
  virtual Provenance check_saved_for(const Split& split) const = 0;
  /// False if the file has a place for the map, and nothing shows that it was ever filled.
  virtual bool read(const std::string& name, RawMap& map) const = 0;
  /// False if the name is of one map, and not of a dictionary of an image's.
  virtual bool read_classes(const std::string& /*name*/, ClassMaps& /*maps*/) const { return false; }
  /// How messages refer to a map.
  virtual std::string describe(const std::string& name) const = 0;
};

/// A folder of .npy or .png files, or one HDF5 file.
std::unique_ptr<MapStore> open_map_store(const fs::path& path);

}  // namespace wsol
