#pragma once

#include <filesystem>

#include "wsol/metrics/result.hpp"

namespace wsol {

/// Publishes NAME.json, and beside it the per-image outcomes: NAME.outcomes.h5 for programs, NAME.images.csv for
/// people. If that fails, as on a full disk, all three stay as they were. It replaces whatever has those names, so a
/// path that a user gave goes through OutputGuard first.
void write_result(const std::filesystem::path& path, const Result& result);

/// Reads a result file, or a run folder's result.json, with its outcomes if they are beside it.
Result read_result(const std::filesystem::path& path);

/// Removes whichever of a result's files there are.
void remove_result(const std::filesystem::path& path);

}  // namespace wsol
