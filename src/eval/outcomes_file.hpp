#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "wsol/eval/result.hpp"

namespace wsol {

void write_outcomes(const std::filesystem::path& path, const Result& result);
std::vector<ImageOutcome> read_outcomes(const std::filesystem::path& path);

/// Ties an outcomes file to its result.
std::string outcomes_checksum(const std::vector<ImageOutcome>& outcomes);

/// A row for each image, for finding failures in a spreadsheet.
std::string format_images_csv(const Result& result);

}  // namespace wsol
