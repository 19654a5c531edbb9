#pragma once

#include "omissions.hpp"
#include "photo.hpp"

namespace wsol {

/// Sets each photo's `split` and `class_folder` from its id. Split folders may stand above or below the others, and
/// folders that only wrap the rest, such as images/, count for nothing. Beside split folders, other images are left
/// out.
void read_folders(Photos& photos, Omissions& omissions);

/// Where no folder names a split: sets `split` from lists such as train.txt or ImageSets/Main/val.txt near the images
/// or the annotations, or else from the names of the annotations' files. Returns what it went by, or "".
std::string read_listed_splits(Photos& photos, const fs::path& root, const fs::path& annotations, Omissions& omissions);

}  // namespace wsol
