#pragma once

#include "run_monitor.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/train/batch_plan.hpp"
#include "wsol/train/learner.hpp"
#include "wsol/train/run_folder.hpp"
#include "wsol/train/training_data.hpp"

namespace wsol {

/// The training loop. Every member function is collective.
class Trainer {
 public:
  /// Starts from `resumed` if there is one, and otherwise from pretrained or seeded weights.
  Trainer(const TrainConfig& config, const TrainingData& data, Provenance today,
          const std::optional<Checkpoint>& resumed, const RunFolder& folder, const Device& device,
          const Communicator& group);

  History train_until(int last_epoch);
  /// Without a stage.
  const Provenance& provenance() const { return provenance_; }

 private:
  EpochPlan plan_of(int epoch) const;
  void train_epoch(int epoch);
  /// Throws Diverged.
  Result validate(int epoch);
  void finish_epoch(int epoch);
  /// Brings the recent steps' losses from the device, which waits for it. Throws Diverged.
  void collect_losses();
  /// Makes the weights fit to evaluate or save. Throws Diverged.
  void settle_weights() const;
  void save_or_stop_if_due(std::int64_t steps_done);
  void save();
  /// At an epoch's end, writes the metrics, and the best checkpoint if this is it.
  void save_epoch_records() const;
  [[noreturn]] void stop() const;
  /// The best has no optimiser.
  Checkpoint snapshot(bool is_best) const;

  const TrainConfig& config_;
  const TrainingData& data_;
  const RunFolder& folder_;
  Device device_;
  Communicator group_;
  std::shared_ptr<Learner> learner_;
  Provenance provenance_;
  RunState state_;
  std::vector<at::Tensor> recent_losses_;  ///< Each multiplied by its batch's size.
  Stopwatch since_save_;
  std::optional<RunMonitor> monitor_;  ///< From when training starts, and the folder may be written.
};

}  // namespace wsol
