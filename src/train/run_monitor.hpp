#pragma once

#include <functional>
#include <span>

#include "wsol/core/progress.hpp"
#include "wsol/train/checkpoint.hpp"
#include "wsol/train/config.hpp"
#include "wsol/train/event_log.hpp"

namespace wsol {

/// The sums over a step's images.
struct StepLoss {
  double total;
  LossTerms terms;
};

/// Writes what people watch a run by: progress.json, and TensorBoard's events if they are asked for. Only the root's
/// does anything, and none makes a collective call. A failure is a warning, since the run matters more than its curves.
class RunMonitor {
 public:
  RunMonitor(const TrainConfig& config, const RunState& start, std::int64_t steps_per_epoch, bool is_root);

  void note_step(double rate, std::int64_t batch_size);
  /// Of each step since the last call.
  void note_losses(std::span<const StepLoss> losses);
  /// `source` gives the maps of a few images of `val` again, at `side` pixels.
  void note_validation(const Result& result, double seconds, const Split& val, MapSource& source, int side);

 private:
  struct Step {
    double unix_time;
    double rate;
    std::int64_t batch_size;
  };

  void save_progress();
  void survive(const std::function<void()>& write);

  fs::path folder_;
  int epochs_;
  std::int64_t steps_per_epoch_;
  bool is_root_;
  std::int64_t steps_done_;
  std::optional<EventLog> events_;
  bool has_warned_ = false;

  std::vector<Step> steps_without_loss_;
  Stopwatch since_losses_;
  Stopwatch since_progress_;
  /// This job's own times. They start after its first step, in which the libraries warm up.
  Stopwatch since_step_;
  std::int64_t steps_timed_ = -1;
  double step_seconds_ = 0;
  double validation_seconds_ = 0;
};

}  // namespace wsol
