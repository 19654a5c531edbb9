#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "wsol/eval/map_source.hpp"

namespace wsol {

/// For each image of the split, the first five labels of its line in a CSV file: `id,likeliest,next,...`. Lines of
/// other images are passed over.
std::vector<std::vector<int>> read_predictions(const std::filesystem::path& path, const Split& split);

/// `maps`, with the ranked labels of that file.
std::unique_ptr<MapSource> with_predictions(std::unique_ptr<MapSource> maps, const std::filesystem::path& path);

}  // namespace wsol
