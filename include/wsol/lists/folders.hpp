#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace wsol {

/// The names of the folders in `root` that are not hidden, sorted. None if it cannot be listed.
std::vector<std::string> folder_names(const std::filesystem::path& root);

/// The folder under `root` of the dataset with this canonical name, however that folder is spelt. It need not exist.
std::filesystem::path dataset_folder(const std::filesystem::path& root, const std::string& name);

}  // namespace wsol
