#include "team.hpp"

#include "wsol/core/log.hpp"
#include "wsol/core/out_of_memory.hpp"
#include "wsol/dist/stop_signal.hpp"
#include "wsol/train/run.hpp"
#include "wsol/train/run_folder.hpp"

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
void copy_run(const fs::path& trial, const fs::path& winner) {
  if (!fs::exists(trial / run_files::last_checkpoint)) {
    throw InputError("the winning trial has no {} to test; delete {} to have it trained again",
                     run_files::last_checkpoint, trial);
  }
  // The last checkpoint goes last, and marks the copy as whole.
  for (const char* file : {run_files::config, run_files::log, run_files::best_checkpoint, run_files::last_checkpoint}) {
    if (!fs::exists(trial / file)) continue;
    publish(winner / file, [&](const fs::path& temporary) { fs::copy_file(trial / file, temporary); });
  }
}

}  // namespace

Team::Team(const SweepPlan& plan, const Device& device, Communicator ranks)
    : plan_(plan), device_(device), ranks_(std::move(ranks)), working_group_(ranks_.split(0)) {}

void Team::advance(const Trial& trial, int last_epoch, const RunInputs& inputs, TrialRecord& record) {
  if (ranks_.any(stop_was_signalled())) throw Stopped("stopped between trials");
  const auto folder = plan_.trial_folder(trial);
  // Alone in its folder, the record of a trial that never started would keep a run out.
  ranks_.on_root([&] {
    if (!fs::exists(folder / run_files::config)) fs::remove(folder / trial_record_file);
  });
  record.inputs = inputs;
  try {
    const Quietness only_to_its_log(true);
    const auto state = train_until(plan_.config_of(trial, folder), last_epoch, device_, working_group_);
    record = record_of(state.history, state.inputs);
  } catch (const Diverged&) {
    record.failure = TrialStatus::diverged;
  } catch (const std::exception& exception) {
    const bool is_a_peers_failure = dynamic_cast<const Abandoned*>(&exception) != nullptr;  // Only ever as below.
    if (!is_a_peers_failure && !is_out_of_memory(exception)) throw;
    if (!is_a_peers_failure) working_group_.abandon("a rank ran out of memory");
    working_group_ = ranks_.split(0);
    record.failure = TrialStatus::out_of_memory;
  }
  ranks_.on_root([&] {
    write_trial_record(plan_, trial, record);
    if (record.epochs_done() == trial.epochs) fs::remove(folder / run_files::previous_checkpoint);
    const Quietness each_team_reports(false);
    log::info("Trial {} of {}: {}", trial.index, trial.contest,
              record.failure
                  ? name_of(*record.failure)
                  : fmt::format("val {:.2f} after epoch {}", record.localization.back(), record.epochs_done()));
  });
}

std::optional<Result> Team::test(const WinnerRun& run) {
  if (ranks_.any(stop_was_signalled())) throw Stopped("stopped between winners");
  const auto folder = plan_.folder() / run.folder;
  auto config = plan_.config_of(run.trial, folder);
  const bool is_retrained = std::exchange(config.proxy_training_set, false) || run.is_repeat;
  ranks_.on_root([&] {
    if (!is_retrained && !fs::exists(folder / run_files::last_checkpoint))
      copy_run(plan_.trial_folder(run.trial), folder);
  });
  try {
    const Quietness only_to_its_log(true);
    return train_and_test(config, device_, working_group_);
  } catch (const Diverged&) {
    return std::nullopt;
  }
}

}  // namespace wsol
