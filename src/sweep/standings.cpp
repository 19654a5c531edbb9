#include "standings.hpp"

#include <algorithm>

namespace wsol {
namespace {

/// How much of its epochs a trial trains in each round, as divisors ending with 1. There are as many rounds as leave
/// at least one epoch for the first and one trial for the last.
std::vector<std::int64_t> round_divisors(std::int64_t entrants, int epochs, int factor) {
  std::vector<std::int64_t> divisors{1};
  while (factor > 1 && divisors.front() * factor <= std::min<std::int64_t>(entrants, epochs)) {
    divisors.insert(divisors.begin(), divisors.front() * factor);
  }
  return divisors;
}

void judge(std::vector<std::int64_t> entrants, const SweepPlan& plan, const std::vector<TrialRecord>& records,
           int halving_factor, Standings& standings) {
  const auto epochs_of = [&](std::int64_t trial) { return plan.trials()[trial].epochs; };
  const int fewest_epochs = epochs_of(std::ranges::min(entrants, {}, epochs_of));
  for (const auto divisor : round_divisors(std::ssize(entrants), fewest_epochs, halving_factor)) {
    const auto goal = [&](std::int64_t trial) { return static_cast<int>(epochs_of(trial) / divisor); };
    const auto is_short = [&](std::int64_t trial) { return records[trial].epochs_done() < goal(trial); };
    const auto tasks_earlier = standings.tasks.size();
    for (const auto trial : entrants) {
      if (is_short(trial) && !records[trial].failure) standings.tasks.push_back({trial, goal(trial)});
    }
    if (standings.tasks.size() > tasks_earlier) return;

    const auto places = divisor == 1 ? 1 : (entrants.size() + halving_factor - 1) / halving_factor;
    std::erase_if(entrants, is_short);
    std::ranges::sort(entrants, {},
                      [&](std::int64_t trial) { return std::pair(-records[trial].localization[goal(trial)], trial); });
    for (; entrants.size() > places; entrants.pop_back()) {
      auto& beaten = standings.trials[entrants.back()];
      if (beaten.state() == TrialStatus::pending) beaten.status = name_of(TrialStatus::halved);
    }
  }
  if (!entrants.empty()) standings.trials[entrants.front()].is_winner = true;
}

}  // namespace

Standings work_out_standings(const SweepPlan& plan, const std::vector<TrialRecord>& records, int halving_factor) {
  Standings standings;
  std::map<std::string, std::vector<std::int64_t>> contests;
  for (const auto& trial : plan.trials()) {
    const auto& record = records[trial.index];
    const auto status =
        record.failure.value_or(record.epochs_done() >= trial.epochs ? TrialStatus::finished : TrialStatus::pending);
    TrialSummary summary{trial.index, name_of(status), trial.contest, trial.varied, std::max(record.epochs_done(), 0)};
    if (!record.failure && !record.localization.empty()) {
      summary.localization = record.localization.back();
      summary.loss = record.loss;
    }
    standings.trials.push_back(std::move(summary));
    contests[trial.contest].push_back(trial.index);
  }
  for (const auto& [contest, entrants] : contests) judge(entrants, plan, records, halving_factor, standings);
  std::ranges::sort(standings.tasks, {}, &Standings::Task::trial);
  return standings;
}

}  // namespace wsol
