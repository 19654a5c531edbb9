#pragma once

#include "wsol/models/pass.hpp"

namespace wsol {

struct BatchNormState {
  at::Tensor scale;
  at::Tensor shift;
  at::Tensor running_mean;
  at::Tensor running_variance;
  double epsilon;
  double momentum = 0.1;
};

/// Training-mode batch norm. Each group of Pass::norm_group_size samples has its own statistics, whichever ranks hold
/// it. On the root the running statistics follow the batch's first group; on other ranks they mean nothing.
/// Collective, and so is its backward pass, unless every group lies on one rank.
at::Tensor batch_norm(const at::Tensor& input, const BatchNormState& state, const Pass& pass);

}  // namespace wsol
