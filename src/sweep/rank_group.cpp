#include "rank_group.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "map_paths.hpp"
#include "wsol/core/log_focus.hpp"
#include "wsol/core/out_of_memory.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/train/run.hpp"

namespace wsol {
namespace {

/// Copies a trial's run to the folder in which it is tested.
void copy_run(const RunLayout& trial, const RunLayout& winner) {
  if (!fs::exists(trial.last_checkpoint)) {
    throw InputError("the winning trial has no {} to test; delete {} to have it trained again",
                     trial.last_checkpoint.filename(), trial.folder);
  }
  // The last checkpoint goes last, and marks the copy as whole.
  for (const auto file :
       {&RunLayout::config, &RunLayout::log, &RunLayout::best_checkpoint, &RunLayout::last_checkpoint}) {
    if (!fs::exists(trial.*file)) continue;
    publish(winner.*file, [&](const fs::path& temporary) { fs::copy_file(trial.*file, temporary); });
  }
}

}  // namespace

RankGroup::RankGroup(const SweepPlan& plan, const Device& device, std::int64_t cache_bytes, Communicator ranks)
    : plan_(plan), device_(device), cache_bytes_(cache_bytes), ranks_(std::move(ranks)) {
  worker_.emplace(device_, ranks_.split(0), cache_bytes_);
}

void RankGroup::advance(const Bundle& bundle, const Provenance& inputs, std::vector<TrialRecord>& records) {
  const auto shortage = try_to_advance(bundle, inputs, records);
  if (!shortage) return;
  if (ranks_.is_root()) {
    const log::Quietness each_group_reports(false);
    log::warn("trying again alone, with nothing kept, what ran out of memory: trial {} ({})",
              fmt::join(std::views::transform(bundle, &Standings::Task::trial), ", "), *shortage);
  }
  // What was kept, or shared, may have taken the memory. A trial has failed only if it cannot run without either.
  for (const auto& task : bundle) {
    replace_worker(0);
    if (const auto error = try_to_advance({task}, inputs, records)) {
      auto& record = records[task.trial];
      record.inputs = inputs;
      record.failure = TrialStatus::out_of_memory;
      record.error = *error;
      store(plan_.trials()[task.trial], record);
    }
  }
  replace_worker(cache_bytes_);
}

std::optional<std::string> RankGroup::try_to_advance(const Bundle& bundle, const Provenance& inputs,
                                                     std::vector<TrialRecord>& records) {
  if (ranks_.any(stop_was_signalled())) throw Stopped("stopped between trials");
  std::vector<RunGoal> goals;
  for (const auto& [index, last_epoch] : bundle) {
    const auto run = plan_.files().trial(index);
    goals.push_back({plan_.config_of(plan_.trials()[index], run.folder), last_epoch});
    // Alone in its folder, the record of a trial that never started would keep a run out.
    ranks_.on_root([&] {
      if (!fs::exists(run.config)) fs::remove(run.trial_record);
    });
  }
  std::vector<RunOutcome> outcomes;
  try {
    const log::Quietness only_to_their_logs(true);
    outcomes = train_together(goals, *worker_);
  } catch (const std::exception& exception) {
    const bool is_a_peers_failure = dynamic_cast<const Abandoned*>(&exception) != nullptr;  // Only ever as below.
    if (!is_a_peers_failure && !is_out_of_memory(exception)) throw;
    std::string error = describe(exception).what();
    if (!is_a_peers_failure) worker_->ranks.with_timeout(goals.front().config.run.timeout).abandon(error);
    return error;
  }
  for (std::size_t place = 0; place < bundle.size(); ++place) {
    auto& record = records[bundle[place].trial];
    if (const auto& [history, divergence] = outcomes[place]; divergence) {
      record.inputs = inputs;
      record.failure = TrialStatus::diverged;
      record.error = *divergence;
    } else {
      record = record_of(history, inputs);
    }
    store(plan_.trials()[bundle[place].trial], record);
  }
  return std::nullopt;
}

void RankGroup::replace_worker(std::int64_t cache_bytes) {
  const double busy = busy_seconds();
  worker_.emplace(device_, ranks_.split(0), cache_bytes).busy_seconds = busy;
}

void RankGroup::store(const Trial& trial, const TrialRecord& record) const {
  ranks_.on_root([&] {
    write_trial_record(plan_, trial, record);
    if (record.epochs_done() == trial.epochs) fs::remove(plan_.files().trial(trial.index).previous_checkpoint);
    const log::Quietness each_group_reports(false);
    log::info("Trial {} of {}: {}", trial.index, trial.cell,
              record.failure
                  ? fmt::format("{} ({})", name_of(*record.failure), record.error)
                  : fmt::format("val {:.2f} after epoch {}", record.localization.back(), record.epochs_done()));
  });
}

std::optional<Result> RankGroup::test(const WinnerRun& run, bool is_alone) {
  if (ranks_.any(stop_was_signalled())) throw Stopped("stopped between winners");
  auto config = plan_.config_of(run.trial, run.files.folder);
  if (!is_alone) set_maps_apart(config.eval, run.files.folder.lexically_relative(plan_.files().winners));
  const bool is_retrained = std::exchange(config.proxy_training_set, false) || run.is_repeat;
  ranks_.on_root([&] {
    if (!is_retrained && !fs::exists(run.files.last_checkpoint))
      copy_run(plan_.files().trial(run.trial.index), run.files);
  });
  try {
    const log::Quietness only_to_its_log(true);
    return train_and_test(config, *worker_);
  } catch (const Diverged&) {
    return std::nullopt;
  }
}

}  // namespace wsol
