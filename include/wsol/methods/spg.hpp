#pragma once

#include <ATen/core/Tensor.h>

namespace wsol {

struct Seeds {
  at::Tensor is_foreground;
  at::Tensor is_marked;  ///< As foreground or as background.
};

/// Marks foreground where a map is above `high` (with fewer than 30 such pixels, above 0.7 of its maximum), then
/// background where it is below `low`, overriding foreground.
Seeds mark_seeds(const at::Tensor& maps, double high, double low);

}  // namespace wsol
