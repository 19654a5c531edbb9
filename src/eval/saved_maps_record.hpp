#pragma once

#include <filesystem>
#include <string_view>

#include "wsol/core/settings.hpp"
#include "wsol/shards/split.hpp"

/// A folder of saved .npy maps has a hidden record for each split, since nothing in such a file tells who wrote it, for
/// which label, or whether its neighbours are of the same model.
namespace wsol {

enum class Saving { begun, finished };

void record_saving(const std::filesystem::path& folder, const Split& split, const Settings& source, Saving stage);

/// Throws an InputError if saving the split's maps would replace or hide a file that no record claims.
void check_folder_is_free(const std::filesystem::path& folder, const Split& split);

/// MapStore::check_saved_for of a folder.
void check_saved_folder(const std::filesystem::path& folder, const Split& split);

/// Throws an InputError unless the image still has the label for which the map in `store` was saved.
void check_saved_label(const std::filesystem::path& store, const Split& split, std::int64_t image, int saved_label);

}  // namespace wsol
