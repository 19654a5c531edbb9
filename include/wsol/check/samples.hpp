#pragma once

#include "wsol/dist/share.hpp"
#include "wsol/methods/method.hpp"

namespace wsol {

inline constexpr std::int64_t sample_class_count = 3;

/// A seeded batch of blotchy images with truth, in float64 on the CPU.
Inputs sample_inputs(std::int64_t count, std::int64_t side, std::uint64_t seed);

/// The batch on the device of `options`, with images of its type.
Inputs converted(const Inputs& inputs, const at::TensorOptions& options);

/// `tiny`, or `tiny_vit` for a method that needs a transformer.
std::string tiny_backbone_for(const std::string& method);

Inputs part_of(const Inputs& whole_batch, const Share& share);

}  // namespace wsol
