#include "wsol/methods/losses.hpp"

#include <ATen/ATen.h>

#include "wsol/models/layers.hpp"

namespace wsol {

at::Tensor cross_entropy(const at::Tensor& logits, const at::Tensor& labels, const Pass& pass) {
  if (labels.dim() == 2) {
    const auto scores = widen(logits);
    return at::binary_cross_entropy_with_logits(scores, labels.to(scores.scalar_type()), {}, {}, at::Reduction::Sum) /
           (pass.batch_size * logits.size(1));
  }
  return at::cross_entropy_loss(logits, labels, {}, at::Reduction::Sum) / pass.batch_size;
}

at::Tensor pixel_cross_entropy(const at::Tensor& logits, const at::Tensor& is_foreground, const at::Tensor& is_marked,
                               const Pass& pass) {
  const auto marked = is_marked.sum();
  pass.group.all_reduce(marked);
  const auto type = logits.scalar_type();
  return at::binary_cross_entropy_with_logits(logits, is_foreground.to(type), is_marked.to(type), {},
                                              at::Reduction::Sum) /
         marked.clamp_min(1);
}

at::Tensor min_max(const at::Tensor& maps) {
  const auto raised = maps.detach() - maps.detach().amin({2, 3}, true);
  const auto range = raised.amax({2, 3}, true);
  return raised / range.masked_fill(range == 0, 1);
}

at::Tensor upsample(const at::Tensor& maps, const at::Tensor& images) {
  return at::upsample_bilinear2d(widen(maps), {images.size(2), images.size(3)}, false);
}

}  // namespace wsol
