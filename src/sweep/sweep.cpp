#include "wsol/sweep/sweep.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "comparable.hpp"
#include "rank_group.hpp"
#include "standings.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/processor_time.hpp"
#include "wsol/core/text.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/dist/work_queue.hpp"
#include "wsol/fetch/hub.hpp"
#include "wsol/train/checkpoint.hpp"
#include "wsol/train/run.hpp"
#include "wsol/train/training_data.hpp"

namespace wsol {
namespace {

RankGroup make_group(const SweepPlan& plan, const Communicator& world, const Communicator& ranks) {
  const auto options = plan.config_of(plan.trials().front(), "unused").run;
  const auto device = choose_device(options.device, world);
  return {plan, device, cache_budget(options, world), ranks};
}

/// A sweep in progress. Every member function is collective over the world.
class Sweep {
 public:
  Sweep(const SweepOptions& options, const SweepPlan& plan, const Communicator& world)
      : options_(options),
        plan_(plan),
        world_(world),
        ranks_(world.split(world.rank() / options.ranks_per_trial)),
        group_(make_group(plan, world, ranks_)),
        records_(read_trial_records(plan, world)) {}

  /// Refuses if any trial was made from other inputs than today's, since its score could not compete.
  Standings standings() {
    for (const auto& trial : plan_.trials()) {
      if (!records_[trial.index].is_empty()) check_inputs(trial, records_[trial.index].inputs);
    }
    return work_out_standings(plan_, records_, options_.halving_factor);
  }

  /// Refuses likewise for the trials that have a checkpoint, but whose record is damaged or was never written.
  void check_unrecorded_trials() {
    std::string found;
    world_.on_root([&] {
      for (const auto& trial : plan_.trials()) {
        if (records_[trial.index].is_empty() && fs::exists(plan_.files().trial(trial.index).last_checkpoint))
          found += fmt::format("{} ", trial.index);
      }
    });
    for (const auto& index : split_words(world_.broadcast(found))) {
      const auto& trial = plan_.trials()[std::stoul(index)];
      TrialRecord record;
      try {
        const auto file = read_safetensors(plan_.files().trial(trial.index).last_checkpoint, world_);
        record = record_of({}, as_checkpoint(file).provenance);
      } catch (const InputError&) {
        continue;  // Resuming falls back on the previous checkpoint, and checks that.
      }
      check_inputs(trial, record.inputs);
    }
  }

  /// Packs and downloads once with all ranks, what the groups would otherwise each start on.
  void prepare(const std::vector<Standings::Task>& tasks) {
    std::set<std::int64_t> prepared;
    for (const auto& task : tasks) {
      const auto& trial = plan_.trials()[task.trial];
      if (!prepared.insert(trial.first_with_its_inputs).second) continue;
      todays_inputs(trial);
      const auto config = plan_.config_of(trial, "unused");
      if (config.pretrained) world_.on_root([&] { find_weight_files(config.pretrained_path); });
    }
  }

  /// Refuses now what would stop the winners' tests, or makes those of `earlier` winners out of date.
  void check_test_splits(const std::vector<fs::path>& earlier) const {
    for (const auto& trial : plan_.trials()) {
      if (trial.first_with_its_inputs != trial.index) continue;
      auto config = plan_.config_of(trial, "unused");
      config.proxy_training_set = false;
      const auto data = open_training_data(config, world_);
      const auto test = open_test_split(config, data, provenance_of(config, data, world_), world_);
      require_truth_to_compare(test);
      world_.on_root([&] {
        for (const auto& winner : earlier) {
          const auto path = RunLayout{plan_.files().folder / winner}.result;
          const auto index = std::strtoull(winner.filename().c_str(), nullptr, 10);
          if (index >= plan_.trials().size() || plan_.trials()[index].first_with_its_inputs != trial.index) continue;
          if (fs::exists(path)) check_tested_on(read_result(path), path, test);
        }
      });
    }
  }

  /// Returns false if a signal stopped it.
  bool run_trials(const std::vector<Standings::Task>& tasks) {
    prepare(tasks);
    catch_stop_signals({SIGTERM, SIGINT});  // Also on ranks that get no trial, whose death would end the others.
    const auto groups = world_.size() / ranks_.size();
    const auto bundles = bundle_tasks(plan_, tasks, groups);
    log::info("Running {} of {} trials in {}, {}{} at a time", tasks.size(), plan_.trials().size(),
              plan_.files().folder,
              bundles.size() < tasks.size()
                  ? fmt::format("as {} bundle{} of shared work, ", bundles.size(), bundles.size() > 1 ? "s" : "")
                  : "",
              groups);
    std::vector<std::int64_t> advanced;
    const bool is_done = for_each(std::ssize(bundles), [&](std::int64_t index) {
      const auto& bundle = bundles[index];
      for (const auto& task : bundle) {
        if (ranks_.is_root()) advanced.push_back(task.trial);
      }
      group_.advance(bundle, inputs_.at(plan_.trials()[bundle.front().trial].first_with_its_inputs), records_);
    });
    log::info("Training and validation took {:.1f} s of the first rank's {:.1f} s of processor time so far",
              group_.busy_seconds(), processor_seconds());
    share_trial_records(records_, advanced, world_);
    return is_done;
  }

  /// Records, for `wsol_dist status`, the round that the whole sweep is in.
  void announce(const std::vector<Standings::Task>& tasks) const {
    const auto ends_trial = [&](const auto& task) { return task.last_epoch == plan_.trials()[task.trial].epochs; };
    world_.on_root([&] {
      write_sweep_progress(plan_.files().folder,
                           {std::ssize(plan_.trials()), tasks, std::ranges::all_of(tasks, ends_trial)});
    });
  }

  /// The folders of the runs that were tested, or nothing if a signal stopped it.
  std::optional<std::vector<fs::path>> test_winners(const Standings& standings, const std::vector<WinnerRun>& runs) {
    if (standings.winners.empty()) throw Error("no trial finished; see {}", plan_.files().table);
    catch_stop_signals({SIGTERM, SIGINT});
    std::map<std::size_t, Result> own_results;
    const bool is_done = for_each(std::ssize(runs), [&](std::int64_t run) {
      auto result = group_.test(runs[run], runs.size() == 1);
      if (result && ranks_.is_root()) own_results[run] = *std::move(result);
    });
    if (!is_done) return std::nullopt;
    return publish_winners(plan_, options_, standings, runs, std::move(own_results), world_);
  }

 private:
  void check_inputs(const Trial& trial, const Provenance& inputs) {
    const auto changes = differences(inputs, todays_inputs(trial));
    if (changes.empty()) return;
    throw InputError(
        "cannot continue the sweep {}: {} since trial {} of {} ran. Restore that, or choose another --experiment_name",
        plan_.files().folder, describe(changes), trial.index, trial.cell);
  }

  /// Opens the trial's data, and so packs it, unless an earlier trial has the same.
  const Provenance& todays_inputs(const Trial& trial) {
    const auto [entry, is_new] = inputs_.try_emplace(trial.first_with_its_inputs);
    if (is_new) {
      const auto config = plan_.config_of(trial, "unused");
      const auto data = open_training_data(config, world_);
      require_truth_to_compare(data.val);
      entry->second = provenance_of(config, data, world_);
      entry->second.flags.clear();
    }
    return entry->second;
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
  RankGroup group_;
  std::vector<TrialRecord> records_;
  std::map<std::int64_t, Provenance> inputs_;  ///< By Trial::first_with_its_inputs.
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

/// The winners that the sweep last tested, as in SweepSummary.
std::vector<fs::path> tested_winners(const SweepLayout& files) {
  try {
    return read_sweep_summary(files.folder).value_or(SweepSummary()).winners;
  } catch (const InputError&) {
    return {};  // The summary is about to be written again.
  }
}

bool run_whole(Sweep& sweep, const SweepOptions& options, const SweepPlan& plan, const std::vector<fs::path>& earlier,
               const Communicator& world) {
  const auto& files = plan.files();
  bool goes_on = true;
  auto standings = sweep.standings();
  for (; goes_on && !standings.tasks.empty(); standings = sweep.standings()) {
    sweep.announce(standings.tasks);
    goes_on = sweep.run_trials(standings.tasks);
  }

  const auto runs = plan_winner_runs(plan, standings, options.repeats, world);
  SweepSummary summary{standings.trials, earlier, options.halving_factor};
  // The sweep's own result is the present winner's or absent, never that of one which more trials have beaten.
  world.on_root([&] {
    std::erase_if(summary.winners, [&](const fs::path& winner) {
      return std::ranges::none_of(runs,
                                  [&](const WinnerRun& run) { return run.files.folder == files.folder / winner; });
    });
    if (summary.winners.empty() || standings.winners.size() > 1) remove_result(files.result);
    write_sweep_summary(files.folder, summary);
  });
  const auto winners = goes_on ? sweep.test_winners(standings, runs) : std::nullopt;
  if (!winners) return false;
  summary.winners = *winners;
  world.on_root([&] {
    write_sweep_summary(files.folder, summary);
    fs::remove(files.progress);
  });
  log::info("{} of {} trials did not converge. All are in {}",
            std::ranges::count_if(summary.trials, &TrialSummary::failed_to_converge), summary.trials.size(),
            plan.files().table);
  return true;
}

/// All of `tasks`, unless this is one of a job array.
std::vector<Standings::Task> own_share(std::vector<Standings::Task> tasks, const SweepOptions& options) {
  if (options.array_size == 0) return tasks;
  std::erase_if(tasks, [&](const auto& task) { return task.trial % options.array_size != options.array_index; });
  return tasks;
}

bool run_array_share(Sweep& sweep, const SweepOptions& options) {
  const auto tasks = sweep.standings().tasks;
  if (!tasks.empty()) sweep.announce(tasks);
  return sweep.run_trials(own_share(tasks, options));
}

}  // namespace

Status sweep(const SweepOptions& options, const Settings& fixed, const Communicator& world) {
  check(options, world);
  const SweepPlan plan(options, fixed, world);
  if (options.dry_run) {
    std::vector<std::vector<std::string>> rows{{"Trial", "Dataset, backbone, method", "Varied"}};
    for (const auto& trial : plan.trials())
      rows.push_back({fmt::to_string(trial.index), trial.cell, as_flags(trial.varied)});
    log::info("{}", format_table(rows));
    return Status::success;
  }
  const bool is_whole = options.array_size == 0;
  Output output;
  const auto take_folder = [&] {
    plan.claim_folder();
    if (is_whole) output.lock(plan.files().folder);  // The tasks of an array lock only their trials.
  };
  bool is_new = false;
  std::vector<fs::path> earlier;
  world.on_root([&] {
    is_new = is_unused_folder(plan.files().folder);
    if (!is_new) take_folder();
    earlier = tested_winners(plan.files());
  });
  // Whatever can refuse the sweep comes before anything is written.
  Sweep state(options, plan, world);
  state.check_unrecorded_trials();
  state.prepare(own_share(state.standings().tasks, options));
  if (is_whole) state.check_test_splits(earlier);
  world.on_root([&] {
    if (is_new) take_folder();
  });
  if (is_whole ? run_whole(state, options, plan, earlier, world) : run_array_share(state, options))
    return Status::success;
  log::info("Stopped by a signal; the same command continues the sweep");
  return Status::stopped_early;
}

}  // namespace wsol
