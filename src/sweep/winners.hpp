#pragma once

#include "standings.hpp"

/// Which runs a sweep tests, and what it says of them.
namespace wsol {

/// One seed of a winner.
struct WinnerRun {
  std::size_t winner;  ///< Its place in Standings::winners.
  Trial trial;         ///< With the run's seed among what is varied, if that is not the trial's own.
  bool is_repeat;      ///< Whether the search did not train this seed.
  RunLayout files;
};

/// Each winner's finished trials, then the next seeds in order until it has been tried with `repeats`, or with as
/// many as any winner before it. Collective.
std::vector<WinnerRun> plan_winner_runs(const SweepPlan& plan, const Standings& standings, int repeats,
                                        const Communicator& world);

/// "--lr 0.1 --adl_drop_rate 0.5".
std::string as_flags(const Settings& settings);

/// Notes in each tested run's result how the winner was chosen and how its seeds did, and prints each winner's first.
/// Each result is in one rank's `own_results`, under its place in `runs`; a run that diverged is in none. Returns the
/// tested runs' folders, relative to the sweep's. Collective.
std::vector<fs::path> publish_winners(const SweepPlan& plan, const SweepOptions& options, const Standings& standings,
                                      const std::vector<WinnerRun>& runs, std::map<std::size_t, Result> own_results,
                                      const Communicator& world);

}  // namespace wsol
