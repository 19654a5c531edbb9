#pragma once

#include "trial_record.hpp"
#include "wsol/sweep/summary.hpp"
#include "wsol/sweep/sweep_progress.hpp"

namespace wsol {

struct Standings {
  using Task = SweepProgress::Goal;
  /// The settings with the best mean val score after the last epoch. The lower index wins a tie.
  struct Winner {
    std::vector<std::int64_t> trials;  ///< One for each seed, those that failed included.
    std::int64_t candidates;           ///< How many settings it was chosen from.
  };

  /// The training to do next: all that is left, or with halving, what each cell's first unfinished round lacks.
  std::vector<Task> tasks;
  std::vector<TrialSummary> trials;
  /// One for each cell that has no task left and a trial that finished.
  std::vector<Winner> winners;
};

/// A pure function of the records, so it does not matter in which order, or by whom, trials were run.
Standings work_out_standings(const SweepPlan& plan, const std::vector<TrialRecord>& records, int halving_factor);

}  // namespace wsol
