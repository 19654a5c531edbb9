#pragma once

#include <map>

#include "photo.hpp"

namespace wsol::listing {

/// The split of a folder or a list that another file has named for one, by its path under the dataset's folder.
using NamedSplits = std::map<std::string, std::string>;

/// Sets each photo's `split` and `class_folder` from its folders. Split folders may stand above or below the others,
/// and folders that only wrap the rest, such as images/, count for nothing.
void read_folders(Photos& photos, const NamedSplits& named);

}  // namespace wsol::listing
