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

enum class Presence {
  absent,
  unwritten,  ///< The file has a place for the map, which nothing filled.
  present,
};

/// Maps that a user saved, each under a name. Any number of threads may call these at once.
class MapStore {
 public:
  virtual ~MapStore() = default;

  /// The names that an image's map may have, the preferred first.
  virtual std::vector<std::string> names_for(std::string_view id) const = 0;
  /// Where names are looked for, as a message's ending.
  virtual std::string layout() const = 0;
  virtual Presence presence(const std::string& name) const = 0;
  /// Throws an InputError if --save_scoremaps wrote these maps for other labels than the split's, or did not finish.
  virtual void check_saved_for(const Split& split) const = 0;
  virtual void read(const std::string& name, RawMap& map) const = 0;
  /// How messages refer to a map.
  virtual std::string describe(const std::string& name) const = 0;
};

inline std::string without_extension(std::string_view id) { return std::filesystem::path(id).replace_extension(); }

std::unique_ptr<MapStore> open_map_folder(const std::filesystem::path& folder);
std::unique_ptr<MapStore> open_hdf5_maps(const std::filesystem::path& file);

/// Creates an HDF5 file with room for a float64 map of each image, and returns the byte at which the first one goes.
/// Errors name `shown_as`.
std::int64_t create_hdf5_maps(const std::filesystem::path& path, const std::filesystem::path& shown_as,
                              const Split& split);
/// Whether that is what made this file, in any release.
bool is_saved_hdf5_maps(const std::filesystem::path& path);

/// The source that reads `options.scoremap_root`.
std::unique_ptr<MapSource> open_stored_maps(const SourceOptions& options);

}  // namespace wsol
