#include "wsol/sweep/sweep.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "standings.hpp"
#include "team.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/dist/work_queue.hpp"
#include "wsol/fetch/hub.hpp"
#include "wsol/train/run.hpp"
#include "wsol/train/run_folder.hpp"
#include "wsol/train/training_data.hpp"

namespace wsol {
namespace {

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

  /// Records, for `wsol_dist status`, the round that the whole sweep is in.
  void announce(const std::vector<Standings::Task>& tasks) const {
    const auto ends_trial = [&](const auto& task) { return task.last_epoch == plan_.trials()[task.trial].epochs; };
    world_.on_root([&] {
      write_sweep_progress(plan_.folder(), {std::ssize(plan_.trials()), tasks, std::ranges::all_of(tasks, ends_trial)});
    });
  }

  /// The folders of the runs that were tested, or nothing if a signal stopped it.
  std::optional<std::vector<fs::path>> test_winners(const Standings& standings) {
    if (standings.winners.empty()) throw Error("no trial finished; see {}", plan_.folder() / "trials.csv");
    const auto runs = plan_winner_runs(plan_, standings, options_.repeats);
    catch_stop_signals({SIGTERM});
    std::map<std::size_t, Result> own_results;
    const bool is_done = for_each(std::ssize(runs), [&](std::int64_t run) {
      auto result = team_.test(runs[run]);
      if (result && ranks_.is_root()) own_results[run] = *std::move(result);
    });
    if (!is_done) return std::nullopt;
    return publish_winners(plan_, options_, standings, runs, std::move(own_results), world_);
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
  for (; goes_on && !standings.tasks.empty(); standings = sweep.standings()) {
    sweep.announce(standings.tasks);
    goes_on = sweep.run_trials(standings.tasks);
  }

  SweepSummary summary{standings.trials, {}, options.halving_factor};
  // The sweep's own result is the present winner's or absent, never that of one which more trials have beaten.
  world.on_root([&] {
    remove_result(plan.folder() / run_files::result);
    write_sweep_summary(plan.folder(), summary);
  });
  const auto winners = goes_on ? sweep.test_winners(standings) : std::nullopt;
  if (!winners) return false;
  summary.winners = *winners;
  world.on_root([&] {
    write_sweep_summary(plan.folder(), summary);
    remove_sweep_progress(plan.folder());
  });
  log::info("{} of {} trials did not converge. All are in {}",
            std::ranges::count_if(summary.trials, &TrialSummary::failed_to_converge), summary.trials.size(),
            plan.folder() / "trials.csv");
  return true;
}

bool run_array_share(Sweep& sweep, const SweepOptions& options) {
  auto tasks = sweep.standings().tasks;
  if (!tasks.empty()) sweep.announce(tasks);
  std::erase_if(tasks, [&](const auto& task) { return task.trial % options.array_size != options.array_index; });
  return sweep.run_trials(tasks);
}

}  // namespace

Status sweep(const SweepOptions& options, const Settings& fixed, const Communicator& world) {
  check(options, world);
  const SweepPlan plan(options, fixed);
  if (options.dry_run) {
    std::vector<std::vector<std::string>> rows{{"Trial", "Dataset, backbone, method", "Varied"}};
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
