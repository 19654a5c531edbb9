#include "team.hpp"

#include "wsol/core/log.hpp"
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

/// By message, because the type is lost when an error is passed between ranks, and the CPU allocator has none.
bool is_out_of_memory(const std::exception& exception) {
  const std::string message = describe(exception).what();
  return message.find("out of memory") != std::string::npos ||
         message.find("can't allocate memory") != std::string::npos;
}

TrialRecord record_of(const History& history) {
  TrialRecord record;
  for (const auto& line : history) {
    if (line.split == "val") record.localization.push_back(*line.localization);
    if (line.split == "train") record.loss = line.loss;
  }
  return record;
}

}  // namespace

Team::Team(const SweepPlan& plan, const Device& device, Communicator ranks)
    : plan_(plan), device_(device), ranks_(std::move(ranks)), working_group_(ranks_.split(0)) {}

void Team::advance(const Trial& trial, int last_epoch, TrialRecord& record) {
  if (ranks_.any(stop_was_signalled())) throw Stopped("stopped between trials");
  const auto folder = plan_.trial_folder(trial);
  try {
    const Quietness only_to_its_log(true);
    record = record_of(train(plan_.config_of(trial, folder), last_epoch, device_, working_group_));
  } catch (const Diverged&) {
    record.failure = "diverged";
  } catch (const std::exception& exception) {
    if (!is_out_of_memory(exception)) throw;
    if (dynamic_cast<const Abandoned*>(&exception) == nullptr) working_group_.abandon("a rank ran out of memory");
    working_group_ = ranks_.split(0);
    record.failure = "out_of_memory";
  }
  ranks_.on_root([&] {
    write_trial_record(folder, record);
    if (record.epochs_done() == trial.epochs) fs::remove(folder / run_files::previous_checkpoint);
    const Quietness each_team_reports(false);
    log::info("Trial {} of {}: {}", trial.index, trial.contest,
              record.failure.empty()
                  ? fmt::format("val {:.2f} after epoch {}", record.localization.back(), record.epochs_done())
                  : record.failure);
  });
}

Result Team::test(const Trial& trial) {
  const auto folder = plan_.folder() / SweepPlan::winner_folder(trial);
  auto config = plan_.config_of(trial, folder);
  const bool is_retrained = std::exchange(config.proxy_training_set, false);
  ranks_.on_root([&] {
    // The last checkpoint goes last, and marks the copy as whole.
    if (is_retrained || fs::exists(folder / run_files::last_checkpoint)) return;
    for (const char* file :
         {run_files::config, run_files::log, run_files::best_checkpoint, run_files::last_checkpoint}) {
      publish(folder / file,
              [&](const fs::path& temporary) { fs::copy_file(plan_.trial_folder(trial) / file, temporary); });
    }
  });
  const Quietness only_to_its_log(true);
  return train_and_test(config, device_, working_group_);
}

}  // namespace wsol
