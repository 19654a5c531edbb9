#include "wsol/models/classifier.hpp"

#include <ATen/ATen.h>

#include "wsol/models/layers.hpp"
#include "wsol/models/probe.hpp"

namespace wsol {
namespace {

/// N x 9C: for each place in a padded 3x3 kernel, the average over all positions of the features that it meets.
at::Tensor window_averages(const at::Tensor& features) {
  const auto pixels = widen(features).permute({0, 2, 3, 1}).flatten(1, 2);
  const auto reach = [&](std::int64_t length) {  // The first place never meets the last pixel, nor the last the first.
    const auto is_met = pixels.new_ones({3, length});
    is_met[0][length - 1].zero_();
    is_met[2][0].zero_();
    return is_met / length;
  };
  return at::matmul(at::kron(reach(features.size(2)), reach(features.size(3))), pixels).flatten(1);
}

}  // namespace

Classifier Classifier::linear(const Scope& scope, std::int64_t channels, std::int64_t classes) {
  Classifier classifier;
  classifier.weight_ = (scope / "weight").normal({classes, channels}, 0.01);
  classifier.bias_ = (scope / "bias").constant(classes, 0);
  return classifier;
}

Classifier Classifier::convolution(const Scope& scope, std::int64_t channels, std::int64_t classes) {
  Classifier classifier;
  classifier.weight_ = (scope / "weight").kernel({classes, channels, 1, 1});
  classifier.bias_ = (scope / "bias").constant(classes, 0);
  return classifier;
}

Classifier Classifier::wide_convolution(at::Tensor weight, at::Tensor bias) {
  Classifier classifier;
  classifier.weight_ = std::move(weight);
  classifier.bias_ = std::move(bias);
  return classifier;
}

at::Tensor Classifier::logits(const at::Tensor& features) const {
  // Both are read in the order of memory, so that their gradients have their own layout.
  const auto matrix = weight_.dim() == 2 ? weight_ : weight_.permute({0, 2, 3, 1}).flatten(1);
  const auto input = probe_input("classifier", features);
  const auto average = is_wide() ? window_averages(input) : input.permute({0, 2, 3, 1}).mean({1, 2});
  return probe_output("classifier", at::linear(widen(average), matrix, bias_));
}

at::Tensor Classifier::wide_maps(const at::Tensor& pixels, const at::Tensor& labels, at::IntArrayRef grid) const {
  // Each pixel's product with each place in its label's kernel. Folding moves each to where it is added.
  const auto kernels = weight_.index_select(0, labels).flip({2, 3}).flatten(2);
  const auto products = at::bmm(kernels.transpose(1, 2), pixels.transpose(1, 2));
  const auto sums = at::col2im(products, grid, {3, 3}, {1, 1}, {1, 1}, {1, 1});
  return sums + bias_.index_select(0, labels).view({labels.size(0), 1, 1, 1});
}

at::Tensor Classifier::maps(const at::Tensor& features, const at::Tensor& labels) const {
  const auto pixels = widen(features).permute({0, 2, 3, 1}).flatten(1, 2);
  if (is_wide()) return probe_output("class map", wide_maps(pixels, labels, features.sizes().slice(2)));
  const auto sums = at::bmm(pixels, weight_.flatten(1).index_select(0, labels).unsqueeze(2))
                        .view({features.size(0), 1, features.size(2), features.size(3)});
  if (weight_.dim() == 2) return probe_output("class map", sums / features.size(1));
  return probe_output("class map", sums + bias_.index_select(0, labels).view({features.size(0), 1, 1, 1}));
}

}  // namespace wsol
