#include "standings.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace wsol {
namespace {

/// Trials that differ only in their seed. They win or lose together.
using Candidate = std::vector<std::int64_t>;

/// A trial that repeats both the settings and the seed of another starts another candidate, or it would count twice.
std::map<std::string, std::vector<Candidate>> candidates_by_cell(const SweepPlan& plan) {
  std::map<std::string, std::vector<Candidate>> cells;
  std::map<Settings, int> occurrences;
  std::map<std::pair<Settings, int>, std::size_t> places;
  for (const auto& trial : plan.trials()) {
    auto without_seed = trial.varied;
    without_seed.erase("seed");
    auto& candidates = cells[trial.cell];
    const auto [place, is_new] = places.try_emplace({without_seed, occurrences[trial.varied]++}, candidates.size());
    if (is_new) candidates.emplace_back();
    candidates[place->second].push_back(trial.index);
  }
  return cells;
}

/// How much of its epochs a trial trains in each round, as divisors ending with 1. There are as many rounds as leave
/// at least one epoch for the first and one candidate for the last.
std::vector<std::int64_t> round_divisors(std::int64_t candidates, int epochs, int factor) {
  std::vector<std::int64_t> divisors{1};
  while (factor > 1 && divisors.front() * factor <= std::min<std::int64_t>(candidates, epochs)) {
    divisors.insert(divisors.begin(), divisors.front() * factor);
  }
  return divisors;
}

/// One round of a cell, in which every trial trains for the same share of its epochs.
class Round {
 public:
  Round(const SweepPlan& plan, const std::vector<TrialRecord>& records, std::int64_t divisor)
      : plan_(plan), records_(records), divisor_(divisor) {}

  int goal(std::int64_t trial) const { return static_cast<int>(plan_.trials()[trial].epochs / divisor_); }
  bool is_short(std::int64_t trial) const { return records_[trial].epochs_done() < goal(trial); }
  bool needs_training(std::int64_t trial) const { return is_short(trial) && !records_[trial].failure; }

  /// Best first, without those that have no score. A candidate that lost a seed comes after all that lost none, since
  /// the mean of its survivors flatters it.
  void rank(std::vector<Candidate>& candidates) const {
    std::erase_if(candidates, [&](const Candidate& candidate) { return scores_of(candidate).empty(); });
    std::ranges::sort(candidates, {}, [&](const Candidate& candidate) {
      const auto scores = scores_of(candidate);
      const auto count = static_cast<double>(scores.size());
      const double mean = std::accumulate(scores.begin(), scores.end(), 0.0) / count;
      return std::tuple(-count / static_cast<double>(candidate.size()), -mean, candidate.front());
    });
  }

 private:
  std::vector<double> scores_of(const Candidate& candidate) const {
    std::vector<double> scores;
    for (const auto trial : candidate) {
      if (!is_short(trial)) scores.push_back(records_[trial].localization[goal(trial)]);
    }
    return scores;
  }

  const SweepPlan& plan_;
  const std::vector<TrialRecord>& records_;
  std::int64_t divisor_;
};

void judge(std::vector<Candidate> candidates, const SweepPlan& plan, const std::vector<TrialRecord>& records,
           int halving_factor, Standings& standings) {
  const auto epochs_of = [&](const Candidate& candidate) { return plan.trials()[candidate.front()].epochs; };
  const int fewest_epochs = epochs_of(std::ranges::min(candidates, {}, epochs_of));
  const auto entered = std::ssize(candidates);
  for (const auto divisor : round_divisors(entered, fewest_epochs, halving_factor)) {
    const Round round(plan, records, divisor);
    const auto tasks_earlier = standings.tasks.size();
    for (const auto trial : std::views::join(candidates)) {
      if (round.needs_training(trial)) standings.tasks.push_back({trial, round.goal(trial)});
    }
    if (standings.tasks.size() > tasks_earlier) return;

    const auto places = divisor == 1 ? 1 : (candidates.size() + halving_factor - 1) / halving_factor;
    round.rank(candidates);
    for (; candidates.size() > places; candidates.pop_back()) {
      for (const auto trial : candidates.back()) {
        auto& beaten = standings.trials[trial];
        if (beaten.status == TrialStatus::pending) beaten.status = TrialStatus::halved;
      }
    }
  }
  if (candidates.empty()) return;
  for (const auto trial : candidates.front()) {
    standings.trials[trial].is_winner = standings.trials[trial].status == TrialStatus::finished;
  }
  standings.winners.push_back({candidates.front(), entered});
}

}  // namespace

Standings work_out_standings(const SweepPlan& plan, const std::vector<TrialRecord>& records, int halving_factor) {
  Standings standings;
  for (const auto& trial : plan.trials()) {
    const auto& record = records[trial.index];
    const auto status =
        record.failure.value_or(record.epochs_done() >= trial.epochs ? TrialStatus::finished : TrialStatus::pending);
    TrialSummary summary{trial.index, status, trial.cell, trial.varied, std::max(record.epochs_done(), 0)};
    if (!record.failure && !record.localization.empty()) {
      summary.localization = record.localization.back();
      summary.loss = record.loss;
    }
    standings.trials.push_back(std::move(summary));
  }
  for (const auto& [cell, candidates] : candidates_by_cell(plan)) {
    judge(candidates, plan, records, halving_factor, standings);
  }
  std::ranges::sort(standings.tasks, {}, &SweepProgress::Goal::trial);
  std::ranges::sort(standings.winners, {}, &Standings::Winner::trials);
  return standings;
}

}  // namespace wsol
