#include "wsol/sweep/sweep.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "standings.hpp"
#include "team.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/data/hub.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/dist/work_queue.hpp"
#include "wsol/train/run.hpp"
#include "wsol/train/run_folder.hpp"
#include "wsol/train/training_data.hpp"

namespace wsol {
namespace {

std::string as_flags(const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings) text += fmt::format("--{} {} ", name, value);
  return std::string(trim(text));
}

/// A sweep in progress. Every member function is collective over the world.
class Sweep {
 public:
  Sweep(const SweepOptions& options, const SweepPlan& plan, const Communicator& world)
      : options_(options),
        plan_(plan),
        world_(world),
        ranks_(world.split(world.rank() / options.ranks_per_trial)),
        team_(plan, choose_device(plan.config_of(plan.trials().front(), "unused").run.device, world), ranks_),
        records_(read_trial_records(plan, world)) {}

  /// Refuses if any trial was made from other inputs than today's, since its score could not compete.
  Standings standings() {
    for (const auto& trial : plan_.trials()) {
      if (records_[trial.index].is_empty()) continue;
      const auto changes = changed_inputs(records_[trial.index].inputs, todays_inputs(trial));
      if (changes.empty()) continue;
      throw InputError(
          "cannot continue the sweep {}: {} have changed since trial {} of {} ran. Restore them, or choose another "
          "--experiment_name",
          plan_.folder(), fmt::join(changes, " and "), trial.index, trial.contest);
    }
    return work_out_standings(plan_, records_, options_.halving_factor);
  }

  /// Returns false if a signal stopped it.
  bool run_trials(const std::vector<Standings::Task>& tasks) {
    prepare(tasks);
    catch_stop_signals({SIGTERM});  // Also on ranks that get no trial, whose death would end the others.
    log::info("Running {} of {} trials in {}, {} at a time", tasks.size(), plan_.trials().size(), plan_.folder(),
              world_.size() / ranks_.size());
    std::vector<std::int64_t> advanced;
    const bool is_done = for_each(std::ssize(tasks), [&](std::int64_t index) {
      const auto& trial = plan_.trials()[tasks[index].trial];
      team_.advance(trial, tasks[index].last_epoch, inputs_.at(trial.first_with_its_inputs), records_[trial.index]);
      if (ranks_.is_root()) advanced.push_back(trial.index);
    });
    share_trial_records(records_, advanced, world_);
    return is_done;
  }

  /// Returns false if a signal stopped it.
  bool test_winners(SweepSummary& summary) {
    std::vector<const Trial*> winners;
    for (const auto& trial : summary.trials) {
      if (trial.is_winner) winners.push_back(&plan_.trials()[trial.index]);
    }
    if (winners.empty()) throw Error("no trial finished; see {}", plan_.folder() / "trials.csv");
    std::string reports;
    const bool is_done = for_each(std::ssize(winners), [&](std::int64_t index) {
      const auto& trial = *winners[index];
      auto result = team_.test(trial);
      ranks_.on_root([&] {
        // A result with this setting has been here before, perhaps among fewer trials, and its last note says so.
        if (result.settings.contains("halving_factor") && !result.notes.empty()) result.notes.pop_back();
        result.notes.push_back(fmt::format("Trial {} was the best on val of {} trials{}.", trial.index,
                                           std::ranges::count(plan_.trials(), trial.contest, &Trial::contest),
                                           options_.halving_factor > 0 ? ", with successive halving" : ""));
        result.settings["halving_factor"] = fmt::to_string(options_.halving_factor);
        write_result(plan_.folder() / SweepPlan::winner_folder(trial) / run_files::result, result);
        if (winners.size() == 1) write_result(plan_.folder() / run_files::result, result);
        reports +=
            fmt::format("\nWinner of {}: {}\n{}\n", trial.contest, as_flags(trial.varied), format_result(result));
      });
    });
    for (const auto& report : world_.all_gather(reports)) {
      if (!report.empty()) log::info("{}", report);
    }
    if (!is_done) return false;
    for (const auto* trial : winners) summary.winners.push_back(SweepPlan::winner_folder(*trial));
    return true;
  }

 private:
  /// Opens the trial's data, and so packs it, unless an earlier trial has the same.
  const RunInputs& todays_inputs(const Trial& trial) {
    const auto [entry, is_new] = inputs_.try_emplace(trial.first_with_its_inputs);
    if (is_new) {
      const auto config = plan_.config_of(trial, "unused");
      entry->second = inputs_of(config, open_training_data(config, world_), world_);
    }
    return entry->second;
  }

  /// Packs and downloads once with all ranks, what the groups would otherwise each start on.
  void prepare(const std::vector<Standings::Task>& tasks) {
    std::set<std::int64_t> prepared;
    for (const auto& task : tasks) {
      const auto& trial = plan_.trials()[task.trial];
      if (!prepared.insert(trial.first_with_its_inputs).second) continue;
      todays_inputs(trial);
      const auto config = plan_.config_of(trial, "unused");
      if (config.pretrained) world_.on_root([&] { find_weights(config.pretrained_path); });
    }
  }

  bool for_each(std::int64_t count, const std::function<void(std::int64_t)>& work) {
    bool is_stopped = false;
    share_out(count, world_, ranks_, [&](std::int64_t index) {
      try {
        work(index);
      } catch (const Stopped&) {
        is_stopped = true;
      }
      return !is_stopped;
    });
    return !world_.any(is_stopped);
  }

  const SweepOptions& options_;
  const SweepPlan& plan_;
  Communicator world_;
  Communicator ranks_;
  Team team_;
  std::vector<TrialRecord> records_;
  std::map<std::int64_t, RunInputs> inputs_;  ///< By Trial::first_with_its_inputs.
};

void check(const SweepOptions& options, const Communicator& world) {
  if (options.halving_factor == 1) throw InputError("--halving_factor 1 would keep every trial; use 0, or 2 or more");
  if (options.array_index >= std::max(options.array_size, 1)) {
    throw InputError("--array_index {} is not below --array_size {}", options.array_index, options.array_size);
  }
  if (!options.dry_run && world.size() % options.ranks_per_trial != 0) {
    throw InputError("{} ranks do not divide into groups of --ranks_per_trial {}", world.size(),
                     options.ranks_per_trial);
  }
}

bool run_whole(Sweep& sweep, const SweepOptions& options, const SweepPlan& plan, const Communicator& world) {
  bool goes_on = true;
  auto standings = sweep.standings();
  for (; goes_on && !standings.tasks.empty(); standings = sweep.standings())
    goes_on = sweep.run_trials(standings.tasks);

  SweepSummary summary{standings.trials, {}, options.halving_factor};
  // The sweep's own result is the present winner's or absent, never that of one which more trials have beaten.
  world.on_root([&] {
    remove_result(plan.folder() / run_files::result);
    write_sweep_summary(plan.folder(), summary);
  });
  if (!goes_on || !sweep.test_winners(summary)) return false;
  world.on_root([&] { write_sweep_summary(plan.folder(), summary); });
  log::info("{} of {} trials did not converge. All are in {}",
            std::ranges::count_if(summary.trials, &TrialSummary::failed_to_converge), summary.trials.size(),
            plan.folder() / "trials.csv");
  return true;
}

bool run_array_share(Sweep& sweep, const SweepOptions& options) {
  auto tasks = sweep.standings().tasks;
  std::erase_if(tasks, [&](const auto& task) { return task.trial % options.array_size != options.array_index; });
  return sweep.run_trials(tasks);
}

}  // namespace

Status sweep(const SweepOptions& options, const Settings& fixed, const Communicator& world) {
  check(options, world);
  const SweepPlan plan(options, fixed);
  if (options.dry_run) {
    std::vector<std::vector<std::string>> rows{{"Trial", "Contest", "Varied"}};
    for (const auto& trial : plan.trials())
      rows.push_back({fmt::to_string(trial.index), trial.contest, as_flags(trial.varied)});
    log::info("{}", format_table(rows));
    return Status::success;
  }
  world.on_root([&] { plan.claim_folder(); });
  Sweep state(options, plan, world);
  if (options.array_size > 0 ? run_array_share(state, options) : run_whole(state, options, plan, world))
    return Status::success;
  log::info("Stopped by a signal; the same command continues the sweep");
  return Status::stopped_early;
}

}  // namespace wsol
