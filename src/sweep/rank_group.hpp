#pragma once

#include "bundles.hpp"
#include "trial_record.hpp"
#include "winners.hpp"
#include "wsol/train/worker.hpp"

namespace wsol {

/// A group of ranks, which runs one bundle of trials at a time. Member functions are collective over them, and throw
/// Stopped after a signal.
class RankGroup {
 public:
  RankGroup(const SweepPlan& plan, const Device& device, std::int64_t cache_bytes, Communicator ranks);

  /// Trains each trial up to its goal, and updates and stores its record. Divergence and a failed allocation are
  /// recorded, as having happened on `inputs`, and any other fault is thrown.
  void advance(const Bundle& bundle, const Provenance& inputs, std::vector<TrialRecord>& records);
  /// Tests a winner in a folder of its own, after training it if this seed has not been trained on the full set. Does
  /// nothing again if that is done. The result is complete on the group's root. None if that training diverges.
  /// `is_alone` says that the sweep tests no other run.
  std::optional<Result> test(const WinnerRun& run, bool is_alone);

  /// As Worker::busy_seconds. Not collective.
  double busy_seconds() const { return worker_->busy_seconds; }

 private:
  /// Returns the message of a failed allocation, after which the worker must be replaced.
  std::optional<std::string> try_to_advance(const Bundle& bundle, const Provenance& inputs,
                                            std::vector<TrialRecord>& records);
  void replace_worker(std::int64_t cache_bytes);
  void store(const Trial& trial, const TrialRecord& record) const;

  const SweepPlan& plan_;
  Device device_;
  std::int64_t cache_bytes_;
  Communicator ranks_;
  std::optional<Worker> worker_;  ///< Of the same ranks, in a group that a trial may abandon.
};

}  // namespace wsol
