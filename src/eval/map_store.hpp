#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "raw_map.hpp"
#include "wsol/eval/sources.hpp"

namespace wsol {

/// Maps that a user saved, each under a name. Any number of threads may call these at once.
class MapStore {
 public:
  virtual ~MapStore() = default;

  /// The names that an image's map may have, the preferred first.
  virtual std::vector<std::string> names_for(std::string_view id) const = 0;
  /// Where names are looked for, as a message's ending.
  virtual std::string layout() const = 0;
  virtual bool has(const std::string& name) const = 0;
  virtual void read(const std::string& name, RawMap& map) const = 0;
  /// How messages refer to a map.
  virtual std::string describe(const std::string& name) const = 0;
};

inline std::string without_extension(std::string_view id) { return std::filesystem::path(id).replace_extension(); }

std::unique_ptr<MapStore> open_map_folder(const std::filesystem::path& folder);
std::unique_ptr<MapStore> open_hdf5_maps(const std::filesystem::path& file);

/// Creates an HDF5 file with room for a float64 map of each image, and returns the byte at which the first one goes.
std::int64_t create_hdf5_maps(const std::filesystem::path& path, const Split& split);

/// The source that reads `options.scoremap_root`.
std::unique_ptr<MapSource> open_stored_maps(const SourceOptions& options);

}  // namespace wsol
