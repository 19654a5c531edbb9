#pragma once

#include <optional>
#include <string>

#include "wsol/core/files.hpp"

namespace wsol {

/// A run's progress.json, which only `wsol_dist status` reads.
struct RunProgress {
  int epochs = 0;
  double epochs_done = 0;                   ///< With the fraction of the one under way.
  std::optional<double> seconds_per_epoch;  ///< Validation included. None until a step has been timed.
};

void write_run_progress(const fs::path& run_folder, const RunProgress& progress);

/// None if the folder has no such file. A damaged one is an InputError.
std::optional<RunProgress> read_run_progress(const fs::path& run_folder);

/// Empty if the folder has no log. Only the end is read, since a log has no limit.
std::string last_log_line(const fs::path& run_folder);

}  // namespace wsol
