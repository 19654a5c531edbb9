#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "wsol/core/files.hpp"

namespace wsol {

/// A sweep's progress.json, which only `wsol_dist status` reads. It is written when a round of training starts.
struct SweepProgress {
  struct Goal {
    std::int64_t trial;
    int last_epoch;
  };
  std::int64_t trials = 0;
  std::vector<Goal> goals;  ///< Of the trials that the round trains.
  bool is_last_round = true;
};

void write_sweep_progress(const fs::path& folder, const SweepProgress& progress);

/// None if the folder has no such file. A damaged one is an InputError.
std::optional<SweepProgress> read_sweep_progress(const fs::path& folder);

}  // namespace wsol
