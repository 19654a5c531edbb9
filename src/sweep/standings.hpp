#pragma once

#include "trial_record.hpp"
#include "wsol/sweep/summary.hpp"

namespace wsol {

struct Standings {
  struct Task {
    std::int64_t trial;
    int last_epoch;
  };
  /// The training to do next: all that is left, or with halving, what each contest's first unfinished round lacks.
  std::vector<Task> tasks;
  /// A contest with no task left has a winner: the best on val after its last epoch, the lower index on a tie.
  std::vector<TrialSummary> trials;
};

/// A pure function of the records, so it does not matter in which order, or by whom, trials were run.
Standings work_out_standings(const SweepPlan& plan, const std::vector<TrialRecord>& records, int halving_factor);

}  // namespace wsol
