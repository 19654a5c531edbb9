#pragma once

#include <filesystem>

#include "wsol/metrics/result.hpp"
#include "wsol/records/output.hpp"

namespace wsol {

/// Publishes NAME.json, and beside it the per-image outcomes: NAME.outcomes.h5 for programs, NAME.images.csv for
/// people. If that fails, as on a full disk, all three stay as they were. It replaces whatever has those names, so a
/// path that a user gave goes through claim_result first.
void write_result(const std::filesystem::path& path, const Result& result);

/// Output::claim_file for all of those files.
void claim_result(Output& output, const std::string& flag, const std::filesystem::path& path);

/// The result that --thresholds_from means: for a run's or a sweep's folder, that of val.
std::filesystem::path file_of_thresholds(const std::filesystem::path& path);

/// Reads a result file, or a run folder's result.json, with its outcomes if they are beside it.
Result read_result(const std::filesystem::path& path);

/// Removes whichever of a result's files there are.
void remove_result(const std::filesystem::path& path);

}  // namespace wsol
