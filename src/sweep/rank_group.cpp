#include "rank_group.hpp"

#include "wsol/core/log.hpp"
#include "wsol/core/out_of_memory.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/maps/map_writer.hpp"
#include "wsol/train/run.hpp"

namespace wsol {
namespace {

/// Sets whether this process prints, for a while.
class Quietness {
 public:
  explicit Quietness(bool quiet) : earlier_(log::set_quiet(quiet)) {}
  Quietness(const Quietness&) = delete;
  Quietness& operator=(const Quietness&) = delete;
  ~Quietness() { log::set_quiet(earlier_); }

 private:
  bool earlier_;
};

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

/// Where one of several tested runs saves its maps: in a folder of its own under `given`, or in a file beside it.
fs::path own_map_path(fs::path given, const RunLayout& winner) {
  const auto cell = winner.folder.parent_path().filename();
  if (!names_map_stack(given)) return given / cell / winner.folder.filename();
  return given.replace_extension(fmt::format("{}.{}{}", cell, winner.folder.filename(), given.extension()));
}

}  // namespace

RankGroup::RankGroup(const SweepPlan& plan, const Device& device, Communicator ranks)
    : plan_(plan), device_(device), ranks_(std::move(ranks)), working_group_(ranks_.split(0)) {}

void RankGroup::advance(const Trial& trial, int last_epoch, const Provenance& inputs, TrialRecord& record) {
  if (ranks_.any(stop_was_signalled())) throw Stopped("stopped between trials");
  const auto run = plan_.files().trial(trial.index);
  const auto config = plan_.config_of(trial, run.folder);
  // Alone in its folder, the record of a trial that never started would keep a run out.
  ranks_.on_root([&] {
    if (!fs::exists(run.config)) fs::remove(run.trial_record);
  });
  record.inputs = inputs;
  try {
    const Quietness only_to_its_log(true);
    record = record_of(train_until(config, last_epoch, device_, working_group_), inputs);
  } catch (const Diverged& divergence) {
    record.error = divergence.what();
    record.failure = TrialStatus::diverged;
  } catch (const std::exception& exception) {
    const bool is_a_peers_failure = dynamic_cast<const Abandoned*>(&exception) != nullptr;  // Only ever as below.
    if (!is_a_peers_failure && !is_out_of_memory(exception)) throw;
    record.error = describe(exception).what();
    if (!is_a_peers_failure) working_group_.with_timeout(config.run.timeout).abandon(record.error);
    working_group_ = ranks_.split(0);
    record.failure = TrialStatus::out_of_memory;
  }
  ranks_.on_root([&] {
    write_trial_record(plan_, trial, record);
    if (record.epochs_done() == trial.epochs) fs::remove(run.previous_checkpoint);
    const Quietness each_group_reports(false);
    log::info("Trial {} of {}: {}", trial.index, trial.cell,
              record.failure
                  ? fmt::format("{} ({})", name_of(*record.failure), record.error)
                  : fmt::format("val {:.2f} after epoch {}", record.localization.back(), record.epochs_done()));
  });
}

std::optional<Result> RankGroup::test(const WinnerRun& run, bool is_alone) {
  if (ranks_.any(stop_was_signalled())) throw Stopped("stopped between winners");
  auto config = plan_.config_of(run.trial, run.files.folder);
  config.eval.default_scoremap_path.clear();  // That one is in the run's own folder.
  if (const auto given = config.eval.scoremap_path(); !given.empty() && !is_alone) {
    config.eval.save_scoremaps = own_map_path(given, run.files);
  }
  const bool is_retrained = std::exchange(config.proxy_training_set, false) || run.is_repeat;
  ranks_.on_root([&] {
    if (!is_retrained && !fs::exists(run.files.last_checkpoint))
      copy_run(plan_.files().trial(run.trial.index), run.files);
  });
  try {
    const Quietness only_to_its_log(true);
    return train_and_test(config, device_, working_group_);
  } catch (const Diverged&) {
    return std::nullopt;
  }
}

}  // namespace wsol
