#pragma once

#include "open_run.hpp"

namespace wsol {

/// One network in training, and the runs that it serves, which differ only in how they are scored. It starts from the
/// run that is furthest behind, and each of the others joins in when its own place is reached. It sees that nothing
/// broken is kept: when its loss or a weight is no longer finite, its runs diverge. Member functions that are not
/// const are collective.
class Training {
 public:
  Training(OpenRun& run, Network network) : runs_{&run}, network_(std::move(network)), steps_done_(run.steps_done()) {}

  const Network& network() const { return network_; }
  const OpenRun& first_run() const { return *runs_.front(); }

  /// Whether this training is the run's too.
  bool suits(const OpenRun& run) const;
  /// `network` is the run's own, which is dropped unless the run is the furthest behind.
  void add(OpenRun& run, Network network);

  bool has_work_left() const;
  /// The first epoch in which it has a step to take or a run to validate.
  int next_epoch() const;
  std::int64_t steps_done() const { return steps_done_; }
  bool awaits_step(std::int64_t step) const { return step == steps_done_ && has_work_left(); }
  bool is_time_to_save() const;

  /// Does not wait for the device, but for every 50th step.
  void step(const Inputs& inputs, const Share& share, int epoch, const Communicator& group);
  /// Brings the recent steps' losses from the device, which waits for it.
  void collect_losses(const Communicator& group);
  /// Saves every run that has made steps, or with `only_if_due` those whose --checkpoint_every_steps says so.
  void save_progress(bool only_if_due, const Communicator& group);
  void finish_epoch(int epoch, const std::optional<EpochPace>& pace, const Communicator& group);

 private:
  /// Makes the weights fit to evaluate or save.
  void settle(const Communicator& group);
  void diverge(const char* what);

  std::vector<OpenRun*> runs_;
  Network network_;
  std::int64_t steps_done_;
  /// For each step since they were collected, its loss and then its terms, each multiplied by the batch's size.
  std::vector<std::vector<LossTerm>> recent_losses_;
};

}  // namespace wsol
