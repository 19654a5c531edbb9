#pragma once

#include "wsol/models/pass.hpp"

namespace wsol {

/// Tiles each image with cells of `grid_size` pixels from the top left, and zeroes each with probability `drop_rate`.
/// Size 0 changes nothing.
at::Tensor hide_patches(const at::Tensor& images, std::int64_t grid_size, double drop_rate, const Pass& pass);

}  // namespace wsol
