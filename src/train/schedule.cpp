#include "wsol/train/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace wsol {

double learning_rate(const OptimiserOptions& options, int epoch) {
  const auto decays = options.lr_decay_epochs.empty()
                          ? epoch / options.lr_decay_frequency
                          : std::ranges::count_if(options.lr_decay_epochs, [&](int listed) { return listed <= epoch; });
  return options.lr * std::pow(0.1, decays);
}

Schedule::Schedule(const TrainConfig& config) : options_(config.optimiser), epochs_(config.epochs) {
  const double batch_ratio = static_cast<double>(config.batch_size) / config.preset_batch_size;
  if (options_.lr_scaling == "linear") options_.lr *= batch_ratio;
  if (options_.lr_scaling == "sqrt") options_.lr *= std::sqrt(batch_ratio);
}

double Schedule::rate(std::int64_t step, int epoch) const {
  const double warmup_steps = options_.warmup_epochs * static_cast<double>(steps_per_epoch);
  const auto steps_done_after = static_cast<double>(step + 1);
  const double warmup = steps_done_after < warmup_steps ? steps_done_after / warmup_steps : 1;
  if (options_.lr_schedule == "constant") return options_.lr * warmup;
  if (options_.lr_schedule == "cosine") {
    const double progress = static_cast<double>(step) / static_cast<double>(epochs_ * steps_per_epoch);
    return options_.lr * warmup * (1 + std::cos(std::numbers::pi * progress)) / 2;
  }
  return learning_rate(options_, epoch) * warmup;
}

}  // namespace wsol
