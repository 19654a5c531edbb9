#include "winners.hpp"

#include <fmt/ranges.h>

#include "wsol/core/text.hpp"

namespace wsol {

std::vector<WinnerRun> plan_winner_runs(const SweepPlan& plan, const Standings& standings, int repeats) {
  std::vector<WinnerRun> runs;
  for (std::size_t winner = 0; winner < standings.winners.size(); ++winner) {
    const auto& indices = standings.winners[winner].trials;
    std::int64_t seed = 0;
    for (const auto index : indices) {
      const auto& trial = plan.trials()[index];
      seed = std::max(seed, plan.config_of(trial, "unused").seed);
      if (standings.trials[index].is_winner) runs.push_back({winner, trial, false, SweepPlan::winner_folder(trial)});
    }
    for (auto count = std::ssize(indices); count < repeats; ++count) {
      auto trial = plan.trials()[indices.front()];
      trial.varied["seed"] = fmt::to_string(++seed);
      runs.push_back({winner, trial, true, fmt::format("{}_seed_{}", SweepPlan::winner_folder(trial).string(), seed)});
    }
  }
  return runs;
}

std::string as_flags(const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings) text += fmt::format("--{} {} ", name, value);
  return std::string(trim(text));
}

std::string winner_note(const Standings::Winner& winner, const SweepOptions& options, const std::vector<double>& scores,
                        std::size_t seeds) {
  auto note = winner.trials.size() == 1
                  ? fmt::format("Trial {} was the best on val of {} trials", winner.trials.front(), winner.candidates)
                  : fmt::format("Trials {} had the best mean on val of {} settings", fmt::join(winner.trials, ", "),
                                winner.candidates);
  note += options.halving_factor > 0 ? ", with successive halving." : ".";
  if (scores.size() > 1)
    note += fmt::format(" On test, {} seeds give {}.", scores.size(), format_spread(spread_of(scores)));
  if (scores.size() < seeds) {
    note +=
        fmt::format(" {} of {} seeds diverged or ran out of memory, and are left out.", seeds - scores.size(), seeds);
  }
  return note;
}

}  // namespace wsol
