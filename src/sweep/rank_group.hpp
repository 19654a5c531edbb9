#pragma once

#include "trial_record.hpp"
#include "winners.hpp"
#include "wsol/dist/device.hpp"

namespace wsol {

/// A group of ranks, which runs one trial at a time. Member functions are collective over them, and throw Stopped after
/// a signal.
class RankGroup {
 public:
  RankGroup(const SweepPlan& plan, const Device& device, Communicator ranks);

  /// Trains a trial up to `last_epoch`, and updates and stores its record. Divergence and a failed allocation are
  /// recorded, as having happened on `inputs`, and any other fault is thrown.
  void advance(const Trial& trial, int last_epoch, const Provenance& inputs, TrialRecord& record);
  /// Tests a winner in a folder of its own, after training it if this seed has not been trained on the full set. Does
  /// nothing again if that is done. The result is complete on the group's root. None if that training diverges.
  /// `is_alone` says that the sweep tests no other run.
  std::optional<Result> test(const WinnerRun& run, bool is_alone);

 private:
  const SweepPlan& plan_;
  Device device_;
  Communicator ranks_;
  Communicator working_group_;  ///< The same ranks; replaced when a trial has abandoned it.
};

}  // namespace wsol
