#pragma once

#include <ATen/ATen.h>

#include "support/support.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/methods/method.hpp"

namespace wsol::test {

/// The GPU if this build can use one, so that one suite tests whichever device is there.
inline const Device& device(const Communicator& ranks = {}) {
  static const auto chosen = choose_device("auto", ranks);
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
  at::manual_seed(seed);
  const auto coarse = at::upsample_bilinear2d(at::randn({count, 3, 4, 4}, at::kDouble), {side, side}, false);
  const auto images = coarse + at::randn_like(coarse) / 4;
  const auto truth = (coarse.narrow(1, 0, 1) > 0).to(at::kByte).masked_fill(coarse.narrow(1, 1, 1) > 0.5, 255);
  const auto place = doubles().device();
  return {images.contiguous(at::MemoryFormat::ChannelsLast).to(place), (at::arange(count) % 3).to(place),
          truth.to(place)};
}

inline Pass training_pass(std::int64_t batch_size, std::int64_t step = 0) {
  return {.is_training = true, .step = step, .batch_size = batch_size};
}

inline double number(const at::Tensor& scalar) { return scalar.item<double>(); }

}  // namespace wsol::test
