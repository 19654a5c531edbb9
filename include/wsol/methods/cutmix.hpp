#pragma once

#include "wsol/methods/method.hpp"

namespace wsol {

struct MixedBatch {
  at::Tensor images;
  at::Tensor partner_labels;
  double own_share = 1;  ///< Of each image's pixels, and so the weight of its own label.
};

/// With `probability`, pastes one box into every image from its partner in a permutation of the whole batch. The box's
/// share of the area is drawn from Beta(beta, beta), and it is clipped to the image. Collective.
MixedBatch cut_and_mix(const Inputs& inputs, double beta, double probability, const Pass& pass);

}  // namespace wsol
