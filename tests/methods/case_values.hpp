#pragma once

// Weights and images that any language can make from their names, so that expected outputs need come with neither.

#include "support/networks.hpp"

namespace wsol::test {

/// The values in [0, 1) from which the cases' weights and input are made.
inline at::Tensor case_noise(const std::string& name, at::IntArrayRef shape) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const unsigned char letter : name) hash = (hash ^ letter) * 0x100000001B3U;
  const auto noise = at::empty(shape, at::kDouble);
  for (double& value : std::span(noise.data_ptr<double>(), noise.numel())) {
    auto z = hash += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    value = static_cast<double>((z ^ (z >> 31U)) >> 11U) * 0x1p-53;
  }
  return noise.to(doubles());
}

inline at::Tensor case_weight(const Weight& weight, double gain) {
  const auto noise = case_noise(weight.name, weight.value.sizes());
  if (noise.dim() > 1) return (2 * noise - 1) * std::sqrt(gain / static_cast<double>(noise[0].numel()));
  const bool is_scale =
      weight.name.ends_with("weight") || weight.name.ends_with("running_var") || weight.name.ends_with("gamma");
  return is_scale ? noise + 0.5 : (2 * noise - 1) * 0.1;
}

inline Inputs case_inputs(std::int64_t side = 224) {
  const auto coarse = at::upsample_nearest2d(case_noise("coarse", {2, 3, 7, 7}), {side, side});
  const auto images = 4 * coarse - 2 + case_noise("fine", {2, 3, side, side}) - 0.5;
  return {images.contiguous(at::MemoryFormat::ChannelsLast), at::tensor({3L, 7L}).to(images.device())};
}

}  // namespace wsol::test
