#pragma once

#include <functional>
#include <string>
#include <vector>

#include "wsol/inference/extraction.hpp"
#include "wsol/methods/method.hpp"

namespace wsol {

struct ExtractorInfo {
  std::string name;
  /// Gives the method's logits, and a map for each image's label. A sample's map must not depend on the others.
  std::function<Prediction(const Method& method, const Inputs& inputs, const std::string& layer)> extract;
  std::string needs;  ///< The ability that the backbone must have (architectures.hpp), if any.
  bool needs_logits = true;
  /// Which of the backbone's named layers it reads by default, counted back from the last; -1 if it reads none.
  int default_layer_from_end = 0;
};

/// The choices of --extractor. A program may add to them before it reads flags.
std::vector<ExtractorInfo>& extractors();

/// Logits and raw maps, without gradient. `extraction` must have passed its check for `network`.
Prediction extract(const Extraction& extraction, const ModelConfig& network, const Method& method,
                   const Inputs& inputs);

/// For extractors: N x 1, each sample's logit for its label.
at::Tensor label_logits(const at::Tensor& logits, const at::Tensor& labels);

/// For extractors: the sum over the channels without its negative part, enlarged bilinearly to the images' size.
at::Tensor positive_evidence(const at::Tensor& by_channel, const at::Tensor& images);

}  // namespace wsol
