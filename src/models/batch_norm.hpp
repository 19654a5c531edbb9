#pragma once

#include "wsol/dist/tensor_group.hpp"

namespace wsol {

struct BatchNormState {
  at::Tensor scale;
  at::Tensor shift;
  at::Tensor running_mean;
  at::Tensor running_variance;
  double epsilon;
};

/// Training-mode batch norm, with momentum 0.1, over the samples of all ranks of `group`. Collective, and so is its
/// backward pass.
at::Tensor batch_norm(const at::Tensor& input, const BatchNormState& state, const TensorGroup& group);

}  // namespace wsol
