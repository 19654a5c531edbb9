#pragma once

#include "wsol/models/pass.hpp"

/// Losses, each as this rank's part of a mean over the whole batch, and the operations on maps that they need.
namespace wsol {

/// Of a softmax; or for several labels an image (Inputs::labels), the mean over the classes of each one's own.
at::Tensor cross_entropy(const at::Tensor& logits, const at::Tensor& labels, const Pass& pass);

/// Binary cross-entropy on logits, averaged over the marked pixels of all ranks; 0 if there are none. Collective.
at::Tensor pixel_cross_entropy(const at::Tensor& logits, const at::Tensor& is_foreground, const at::Tensor& is_marked,
                               const Pass& pass);

/// Each N x 1 x H x W map scaled to [0, 1], or to zeros if it is constant. Without gradient.
at::Tensor min_max(const at::Tensor& maps);

/// Bilinear, to the size of `images`, with corners not aligned. At least fp32.
at::Tensor upsample(const at::Tensor& maps, const at::Tensor& images);

}  // namespace wsol
