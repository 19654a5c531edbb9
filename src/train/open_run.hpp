#pragma once

#include "run_monitor.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/train/learner.hpp"
#include "wsol/train/run_folder.hpp"
#include "wsol/train/worker.hpp"

namespace wsol {

/// A network in training, as its runs see it.
struct Network {
  std::shared_ptr<Learner> learner;
  std::optional<std::uint64_t> trunk;  ///< Its trunk_digest, if it has a trunk to share.
};

/// How fast an epoch went, for its line in the log.
struct EpochPace {
  double images_per_second;
  double percent_waiting_for_data;
  double percent_waiting_for_mpi;
};

/// A run that this job has taken up: its folder, its place, its scores and its log. The network that it keeps these of
/// may serve other runs too. Member functions that take a Network are collective, as are the first three.
class OpenRun {
 public:
  /// Takes the folder, changing nothing in it yet.
  OpenRun(TrainConfig config, int last_epoch, Worker& worker);
  /// Reads the checkpoint to resume and opens the data, or refuses the run.
  void open();
  /// With the weights that it resumes or starts from. Call it once.
  Network make_network(const TensorGroup& tensors);
  /// Starts to write the folder. Call it once nothing can refuse the run, with the network that it made.
  void begin(const Network& network);

  const TrainConfig& config() const { return config_; }
  const TrainingData& data() const { return *data_; }
  const RunFolder& folder() const { return folder_; }
  const RunState& state() const { return state_; }
  int last_epoch() const { return last_epoch_; }
  /// Without a stage. It is complete after `make_network`.
  const Provenance& provenance() const { return provenance_; }
  /// Whether it has been tested at its present length.
  bool is_finished() const { return has_result_ && state_.epochs_done == config_.epochs; }
  const std::optional<std::string>& divergence() const { return divergence_; }
  std::int64_t steps_per_epoch() const { return (data_->train.size() + config_.batch_size - 1) / config_.batch_size; }
  /// Counted over the whole run.
  std::int64_t steps_done() const { return (state_.epochs_done * steps_per_epoch()) + state_.batches_done; }

  bool awaits_step(std::int64_t step, int epoch) const;
  bool awaits_validation(int epoch) const;
  bool has_work_left() const { return !divergence_ && (state_.epochs_done < last_epoch_ || awaits_validation(0)); }

  void note_step(double rate, std::int64_t batch_size);
  /// The losses of the network's latest steps, of which the first may be from before this run's.
  void note_losses(std::span<const StepLoss> losses);
  /// Records the epoch's loss, validates and saves. It may diverge.
  void finish_epoch(int epoch, const std::optional<EpochPace>& pace, const Network& network);
  bool has_unsaved_steps() const { return has_unsaved_steps_; }
  bool is_due_to_save() const;
  /// By this rank's clock.
  bool is_time_to_save() const;
  /// Does nothing unless it has made steps since it was last saved.
  void save_progress(const Network& network);
  /// Ends it, with a message for its log, unless it has no work left.
  void diverge(const std::string& message);
  void log_failure(const std::exception& exception) { folder_.log_failure(exception); }

 private:
  /// Nothing if the maps are not finite.
  std::optional<Result> validate(int epoch, const Network& network);
  void record_training(int epoch, const EpochPace& pace, double rate);
  void save(const Network& network);
  /// At an epoch's end, writes the metrics, and the best checkpoint if this is it.
  void save_epoch_records(const Network& network) const;
  /// The best has no optimiser.
  Checkpoint snapshot(const Learner& learner, bool is_best) const;

  TrainConfig config_;
  Settings settings_;  ///< Of `config_`, from `begin`.
  int last_epoch_;
  Worker& worker_;
  Communicator group_;
  RunFolder folder_;
  std::optional<Checkpoint> resumed_;  ///< Without its tensors after `make_network`.
  bool has_result_ = false;
  std::optional<TrainingData> data_;
  Provenance provenance_;
  RunState state_;
  std::optional<std::string> divergence_;
  std::size_t steps_without_loss_ = 0;
  bool has_unsaved_steps_ = false;
  Stopwatch since_save_;
  std::optional<RunMonitor> monitor_;  ///< From `begin`.
};

}  // namespace wsol
