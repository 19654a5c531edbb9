#pragma once

#include "standings.hpp"
#include "wsol/metrics/seeds.hpp"

/// Which runs a sweep tests, and what it says of them.
namespace wsol {

/// One seed of a winner.
struct WinnerRun {
  std::size_t winner;  ///< Its place in Standings::winners.
  Trial trial;         ///< With the run's seed among what is varied, if that is not the trial's own.
  bool is_repeat;      ///< Whether the search did not train this seed.
  fs::path folder;     ///< Relative to the sweep's.
};

/// Each winner's finished trials, then the next seeds in order until it has been tried with `repeats`.
std::vector<WinnerRun> plan_winner_runs(const SweepPlan& plan, const Standings& standings, int repeats);

/// "--lr 0.1 --adl_drop_rate 0.5".
std::string as_flags(const Settings& settings);

/// The note on each of a winner's results: how it was chosen, and how its seeds did. `scores` are of those that were
/// tested, out of `seeds`.
std::string winner_note(const Standings::Winner& winner, const SweepOptions& options, const std::vector<double>& scores,
                        std::size_t seeds);

}  // namespace wsol
