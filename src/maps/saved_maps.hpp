#pragma once

#include "wsol/maps/map_store.hpp"
#include "wsol/maps/map_writer.hpp"

/// What the two kinds of store share with the MapWriter.
namespace wsol {

inline std::string without_extension(std::string_view id) { return fs::path(id).replace_extension(); }

/// Throws an InputError unless a map that `store` holds may be scored as this image's.
void check_saved_map(const SavedMap& saved, const Provenance& provenance, const fs::path& store, const Split& split,
                     std::int64_t image);

// A folder has a hidden record for each set, since nothing in a .npy file tells who wrote it, for which label, or
// whether its neighbours are of the same model.

void record_start_of_saving(const fs::path& folder, const MapSet& set);
void record_end_of_saving(const fs::path& folder, const MapSet& set);
/// Throws an InputError if saving the set would replace or hide a file that no record claims.
void check_folder_is_free(const fs::path& folder, const MapSet& set);
/// MapStore::check_saved_for of a folder.
Provenance check_saved_folder(const fs::path& folder, const Split& split);

std::unique_ptr<MapStore> open_hdf5_maps(const fs::path& file);
/// Creates an HDF5 file with room for a float64 map of each image, and returns the byte at which the first one goes.
/// Errors name `shown_as`.
std::int64_t create_map_stack(const fs::path& path, const fs::path& shown_as, const MapSet& set);
/// Whether that is what made this file.
bool is_saved_map_stack(const fs::path& path);

}  // namespace wsol
