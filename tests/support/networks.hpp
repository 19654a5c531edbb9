#pragma once

#include <ATen/ATen.h>

#include "support/support.hpp"
#include "wsol/check/samples.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/methods/method.hpp"

namespace wsol::test {

/// The GPU if this build can use one, so that one suite tests whichever device is there. Ranks share the GPUs
/// if they outnumber them.
inline const Device& device(const Communicator& ranks = {}) {
  static const auto chosen = choose_device("auto", ranks, /*may_share_gpus=*/true);
  return chosen;
}

inline at::TensorOptions doubles() { return at::device(torch_device(device())).dtype(at::kDouble); }

inline ModelConfig model_config(const Settings& settings) {
  ModelConfig config;
  Flags flags;
  config.add_flags(flags);
  flags.apply(settings);
  return config;
}

/// A seeded batch of 3 classes in float64.
inline Inputs random_inputs(std::int64_t count, std::int64_t side = 64, std::uint64_t seed = 0) {
  return converted(sample_inputs(count, side, seed), doubles());
}

inline Pass training_pass(std::int64_t batch_size, std::int64_t step = 0) {
  return {.is_training = true, .step = step, .batch_size = batch_size};
}

inline double number(const at::Tensor& scalar) { return scalar.item<double>(); }

}  // namespace wsol::test
