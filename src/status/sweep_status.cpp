#include <algorithm>
#include <map>

#include "status_parts.hpp"
#include "wsol/core/folder_lock.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/eval/result.hpp"
#include "wsol/metrics/seeds.hpp"
#include "wsol/records/layout.hpp"
#include "wsol/sweep/summary.hpp"
#include "wsol/sweep/sweep_progress.hpp"
#include "wsol/train/run_progress.hpp"

namespace wsol::status {
namespace {

/// A trial of the present round.
struct TrialState {
  bool is_running = false;
  bool has_failed = false;
  double epochs_left = 0;
  std::optional<double> seconds_per_epoch;
};

TrialState read_trial_state(const RunLayout& run, int last_epoch) {
  const auto progress = read_run_progress(run.folder).value_or(RunProgress());
  TrialState state{.is_running = FolderLock::holder_of(run.folder).has_value(),
                   .seconds_per_epoch = progress.seconds_per_epoch};
  state.has_failed = fs::exists(run.trial_record) && !read_settings(run.trial_record)["failure"].empty();
  if (!state.has_failed) state.epochs_left = std::max(last_epoch - progress.epochs_done, 0.0);
  return state;
}

/// A trial that has not started is taken to be as fast as the mean of those that have.
std::optional<double> seconds_left(const std::vector<TrialState>& trials, std::int64_t at_a_time) {
  std::vector<double> known;
  for (const auto& trial : trials) {
    if (trial.seconds_per_epoch) known.push_back(*trial.seconds_per_epoch);
  }
  if (known.empty()) return std::nullopt;
  const double usual = spread_of(known).mean;
  double total = 0;
  double longest = 0;
  for (const auto& trial : trials) {
    const double seconds = trial.epochs_left * trial.seconds_per_epoch.value_or(usual);
    total += seconds;
    longest = std::max(longest, seconds);
  }
  return std::max(total / static_cast<double>(at_a_time), longest);
}

Lines of_round(const fs::path& folder, const SweepProgress& round) {
  std::vector<TrialState> trials;
  trials.reserve(round.goals.size());
  for (const auto& [trial, last_epoch] : round.goals)
    trials.push_back(read_trial_state(SweepLayout{folder}.trial(trial), last_epoch));
  const auto running = std::ranges::count_if(trials, &TrialState::is_running);
  const auto waiting =
      std::ranges::count_if(trials, [](const auto& trial) { return !trial.is_running && trial.epochs_left > 0; });
  Lines lines{running > 0 ? "running" : "not running; its command continues it",
              fmt::format("{} trials: {} running, {} waiting, {} done{}", round.trials, running, waiting,
                          round.trials - running - waiting, round.is_last_round ? "" : " with this round of halving")};
  if (const auto failed = std::ranges::count_if(trials, &TrialState::has_failed); failed > 0) {
    lines.push_back(fmt::format("{} diverged or ran out of memory since the command started", failed));
  }
  if (running + waiting == 0) return lines;
  const auto at_a_time = std::max<std::int64_t>(running, 1);
  const auto seconds = seconds_left(trials, at_a_time);
  lines.push_back(seconds ? fmt::format("about {} left with {} at a time, and then {}", format_duration(*seconds),
                                        at_a_time, round.is_last_round ? "the winners' tests" : "the later rounds")
                          : "too early to tell the time left");
  return lines;
}

/// A line for each winner that is being trained or tested now.
Lines of_running_winners(const fs::path& folder) {
  Lines lines;
  for (const auto& run : SweepLayout{folder}.winner_runs()) {
    if (!FolderLock::holder_of(run.folder)) continue;
    lines.push_back(fmt::format("{}: {}", run.folder.lexically_relative(folder), of_run(run.folder).at(1)));
  }
  return lines;
}

Lines of_finished(const fs::path& folder, const SweepSummary& summary) {
  std::map<std::string, std::vector<double>> scores;
  for (const auto& winner : summary.winners) {
    if (!fs::exists(RunLayout{folder / winner}.result)) continue;
    const auto result = read_result(folder / winner);
    scores[fmt::format("{}: test {}", winner.parent_path().filename(), result.metric)].push_back(result.localization);
  }
  Lines lines{"finished", fmt::format("{} trials", summary.trials.size())};
  for (const auto& [what, values] : scores) {
    const auto seeds = values.size() > 1 ? fmt::format(" over {} seeds", values.size()) : "";
    lines.push_back(fmt::format("{} {}{}", what, format_spread(spread_of(values)), seeds));
  }
  return lines;
}

}  // namespace

Lines of_sweep(const fs::path& folder) {
  if (auto lines = of_running_winners(folder); !lines.empty()) {
    lines.insert(lines.begin(), "running its winners");
    return lines;
  }
  // A sweep removes this file once its winners are tested.
  if (const auto round = read_sweep_progress(folder)) return of_round(folder, *round);
  const auto summary = read_sweep_summary(folder);
  if (summary && !summary->winners.empty()) return of_finished(folder, *summary);
  return {"no trial is known to be running: it is preparing its data, or its command must be given again"};
}

}  // namespace wsol::status
