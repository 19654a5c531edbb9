#pragma once

#include <cstdint>

#include "wsol/train/config.hpp"

namespace wsol {

/// The rate of an epoch, counted from 1, under the step schedule alone.
double learning_rate(const OptimiserOptions& options, int epoch);

/// The learning rate of each step: --lr, scaled for the batch, warmed up and decayed.
class Schedule {
 public:
  explicit Schedule(const TrainConfig& config);

  /// Steps count from 0 over the whole run, and epochs from 1.
  double rate(std::int64_t step, int epoch) const;

  std::int64_t steps_per_epoch = 1;

 private:
  OptimiserOptions options_;
  int epochs_;
};

}  // namespace wsol
