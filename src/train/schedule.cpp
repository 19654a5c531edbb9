#include "wsol/train/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace wsol {

double learning_rate(const OptimiserOptions& options, int epoch) {
  const int decays = epoch / options.lr_decay_frequency;
  return options.lr * std::pow(0.1, decays);
}

Schedule::Schedule(const TrainConfig& config) : options_(config.optimiser) {
  const double batch_ratio = static_cast<double>(config.batch_size) / config.preset_batch_size;
  if (options_.lr_scaling == "linear") options_.lr *= batch_ratio;
  if (options_.lr_scaling == "sqrt") options_.lr *= std::sqrt(batch_ratio);
}

double Schedule::rate(std::int64_t step, int epoch) const {
  const double warmup_steps = options_.warmup_epochs * static_cast<double>(steps_per_epoch);
  const auto steps_done_after = static_cast<double>(step + 1);
  return learning_rate(options_, epoch) * (steps_done_after < warmup_steps ? steps_done_after / warmup_steps : 1);
}

}  // namespace wsol
