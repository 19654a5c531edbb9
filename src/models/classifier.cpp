#include "wsol/models/classifier.hpp"

#include <ATen/ATen.h>

#include "wsol/models/layers.hpp"
#include "wsol/models/probe.hpp"

namespace wsol {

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

at::Tensor Classifier::logits(const at::Tensor& features) const {
  // Both are read in the order of memory, so that their gradients have their own layout.
  const auto matrix = weight_.dim() == 2 ? weight_ : weight_.permute({0, 2, 3, 1}).flatten(1);
  const auto average = probe_input("classifier", features).permute({0, 2, 3, 1}).mean({1, 2});
  return probe_output("classifier", at::linear(widen(average), matrix, bias_));
}

at::Tensor Classifier::maps(const at::Tensor& features, const at::Tensor& labels) const {
  const auto pixels = widen(features).permute({0, 2, 3, 1}).flatten(1, 2);
  const auto sums = at::bmm(pixels, weight_.flatten(1).index_select(0, labels).unsqueeze(2))
                        .view({features.size(0), 1, features.size(2), features.size(3)});
  if (weight_.dim() == 2) return probe_output("class map", sums / features.size(1));
  return probe_output("class map", sums + bias_.index_select(0, labels).view({features.size(0), 1, 1, 1}));
}

}  // namespace wsol
