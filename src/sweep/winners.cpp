#include "winners.hpp"

#include <fmt/ranges.h>

#include <set>

#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/metrics/seeds.hpp"

namespace wsol {
namespace {

/// Each run's test score, on every rank. Collective.
std::vector<std::optional<double>> share_scores(std::size_t runs, const std::map<std::size_t, Result>& own_results,
                                                const Communicator& world) {
  std::vector<double> sums(runs);
  std::vector<std::int64_t> was_tested(runs);
  for (const auto& [run, result] : own_results) {
    sums[run] = result.localization;
    was_tested[run] = 1;
  }
  world.all_reduce(sums);
  world.all_reduce(was_tested);
  std::vector<std::optional<double>> scores(runs);
  for (std::size_t run = 0; run < runs; ++run) {
    if (was_tested[run] > 0) scores[run] = sums[run];
  }
  return scores;
}

/// The most seeds that any winner so far was given beyond those of the search.
std::int64_t count_further_seeds(const SweepLayout& sweep) {
  std::map<std::string, std::int64_t> counts;
  std::int64_t most = 0;
  for (const auto& run : sweep.winner_runs()) {
    const auto& folder = run.folder.native();
    const auto mark = folder.find(SweepLayout::seed_mark, run.folder.parent_path().native().size());
    if (mark != std::string::npos) most = std::max(most, ++counts[folder.substr(0, mark)]);
  }
  return most;
}

std::string winner_note(const Standings::Winner& winner, const SweepOptions& options, std::size_t further_seeds,
                        const std::vector<double>& scores) {
  const auto seeds = winner.trials.size() + further_seeds;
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

}  // namespace

std::vector<WinnerRun> plan_winner_runs(const SweepPlan& plan, const Standings& standings, int repeats,
                                        const Communicator& world) {
  std::int64_t earlier_seeds = 0;
  world.on_root([&] { earlier_seeds = count_further_seeds(plan.files()); });
  world.all_reduce(std::span(&earlier_seeds, 1));
  std::vector<WinnerRun> runs;
  for (std::size_t winner = 0; winner < standings.winners.size(); ++winner) {
    const auto& indices = standings.winners[winner].trials;
    std::int64_t seed = 0;
    for (const auto index : indices) {
      const auto& trial = plan.trials()[index];
      seed = std::max(seed, plan.config_of(trial, "unused").seed);
      if (standings.trials[index].is_winner)
        runs.push_back({winner, trial, false, plan.files().winner(trial.cell, index)});
    }
    for (auto count = std::max(repeats - std::ssize(indices), earlier_seeds); count > 0; --count) {
      auto trial = plan.trials()[indices.front()];
      trial.varied["seed"] = fmt::to_string(++seed);
      runs.push_back({winner, trial, true, plan.files().winner(trial.cell, trial.index, trial.varied["seed"])});
    }
  }
  return runs;
}

std::string as_flags(const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings) text += fmt::format("--{} {} ", name, value);
  return std::string(trim(text));
}

std::vector<fs::path> publish_winners(const SweepPlan& plan, const SweepOptions& options, const Standings& standings,
                                      const std::vector<WinnerRun>& runs, std::map<std::size_t, Result> own_results,
                                      const Communicator& world) {
  const auto scores = share_scores(runs.size(), own_results, world);
  std::vector<std::vector<double>> scores_by_winner(standings.winners.size());
  std::vector<std::size_t> further_seeds(standings.winners.size());
  std::set<std::size_t> first_seeds;
  std::vector<fs::path> folders;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (runs[run].is_repeat) ++further_seeds[runs[run].winner];
    if (!scores[run]) continue;
    auto& of_winner = scores_by_winner[runs[run].winner];
    if (of_winner.empty()) first_seeds.insert(run);
    of_winner.push_back(*scores[run]);
    folders.push_back(runs[run].files.folder.lexically_relative(plan.files().folder));
  }

  std::string reports;
  world.together([&] {
    for (auto& [run, result] : own_results) {
      const auto& [winner, trial, is_repeat, files] = runs[run];
      // A result with this setting has been here before, perhaps among fewer trials, and its last note says so.
      if (result.settings.contains("halving_factor") && !result.notes.empty()) result.notes.pop_back();
      result.notes.push_back(
          winner_note(standings.winners[winner], options, further_seeds[winner], scores_by_winner[winner]));
      result.settings["halving_factor"] = fmt::to_string(options.halving_factor);
      write_result(files.result, result);
      if (!first_seeds.contains(run)) continue;
      if (standings.winners.size() == 1) write_result(plan.files().result, result);
      reports += fmt::format("\nWinner of {}: {}\n{}\n", trial.cell, as_flags(trial.varied), format_result(result));
    }
  });
  for (const auto& report : world.all_gather(reports)) {
    if (!report.empty()) log::info("{}", report);
  }
  for (std::size_t winner = 0; winner < standings.winners.size(); ++winner) {
    if (!scores_by_winner[winner].empty()) continue;
    throw Error("the winning trial {} diverged when it was trained on the full set; its log is under {}",
                standings.winners[winner].trials.front(), plan.files().winners);
  }
  return folders;
}

}  // namespace wsol
