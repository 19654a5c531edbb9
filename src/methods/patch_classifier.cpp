#include "patch_classifier.hpp"

#include <cmath>

namespace wsol {

Classifier patch_classifier(const Backbone& backbone, std::int64_t classes, bool keeps_pretrained_bias) {
  const auto head = backbone.head_scope / "head";
  const auto width = backbone.channels(Tap::features);
  const double bound = 1 / std::sqrt(9.0 * static_cast<double>(width));
  const auto weight = (head / "weight").uniform({classes, width, 3, 3}, bound);
  const auto bias = keeps_pretrained_bias ? head.pretrained_as("head") / "bias" : head / "bias";
  return Classifier::wide_convolution(weight, bias.uniform({classes}, bound));
}

}  // namespace wsol
