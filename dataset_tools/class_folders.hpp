#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace wsol {

/// Image ids by class name, sorted.
using ImagesByClass = std::map<std::string, std::vector<std::string>>;

/// The images of each split under `root`, which holds SPLIT/CLASS/IMAGE, or CLASS/IMAGE, all of which are then train.
std::map<std::string, ImagesByClass> find_class_folders(const std::filesystem::path& root);

}  // namespace wsol
