#pragma once

#include <list>

#include "training.hpp"
#include "wsol/train/batch_plan.hpp"

namespace wsol {

/// The training loop, for one run or for several that read the same batches. Every member function is collective.
class Trainer {
 public:
  /// `group` is the worker's ranks, with the runs' timeout.
  Trainer(Worker& worker, Communicator group);

  const TensorGroup& tensors() const { return *tensors_; }
  /// `network` is the run's own. It is dropped, or its frozen trunk is, if an earlier run has the same.
  void add(OpenRun& run, Network network);
  /// Until each run has validated its last epoch or has diverged. Throws Stopped. Call it once.
  void train();

 private:
  /// Trainings that read the same batches.
  using Readers = std::vector<Training*>;

  void train_side_by_side(const Readers& readers);
  EpochPace train_epoch(const Readers& readers, int epoch);
  void take_step(const Readers& readers, Inputs inputs, const Share& share, std::int64_t step, int epoch);
  void save_or_stop_if_due(const Readers& readers);

  Worker& worker_;
  Communicator group_;
  std::shared_ptr<TensorGroup> tensors_;
  std::list<Training> trainings_;
};

}  // namespace wsol
