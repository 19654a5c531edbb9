// The Grad-CAM family: a layer's channels, weighted by some function of the gradient of the label's logit.
#include <ATen/ATen.h>
#include <torch/csrc/autograd/autograd.h>

#include "wsol/inference/extractors.hpp"
#include "wsol/models/inspection.hpp"

namespace wsol {
namespace {

/// From a layer's activations and their gradient to each channel's part of the map, all N x C x H x W.
using Weighting = at::Tensor (*)(const at::Tensor& activations, const at::Tensor& gradient);

enum class Backward {
  of_logit,
  guided_of_logarithm,  ///< Of the logit's logarithm, through ReLUs that pass back only what is positive.
};

ExtractorInfo by_gradient(std::string name, Weighting weighting, Backward backward = Backward::of_logit) {
  const bool is_guided = backward == Backward::guided_of_logarithm;
  const auto extract = [=](const Method& method, const Inputs& inputs, const std::string& layer) {
    const Inspection inspection({.layer = layer, .needs_gradient = true, .guides_gradient = is_guided});
    const auto logits = method.predict(inputs).logits;
    const auto scores = label_logits(logits, inputs.labels);
    const auto seed = is_guided ? scores.detach().reciprocal() : at::ones_like(scores);
    const auto gradient = torch::autograd::grad({scores}, {inspection.activation}, {seed}).front();
    const auto by_channel = weighting(inspection.as_grid(inspection.activation.detach()), inspection.as_grid(gradient));
    return Prediction{logits, positive_evidence(by_channel, inputs.images)};
  };
  return {std::move(name), extract};
}

at::Tensor over_positions(const at::Tensor& values) { return values.sum({2, 3}, true); }

}  // namespace

ExtractorInfo gradcam_extractor() {
  return by_gradient("gradcam", [](const at::Tensor& activations, const at::Tensor& gradient) {
    return gradient.mean({2, 3}, true) * activations;
  });
}

ExtractorInfo gradcam_plus_plus_extractor() {
  return by_gradient("gradcam++", [](const at::Tensor& activations, const at::Tensor& gradient) {
    const auto squares = gradient.square();
    const auto shares = squares / (2 * squares + over_positions(activations) * squares * gradient + 1e-6);
    return over_positions(gradient.relu() * shares) * activations;
  });
}

ExtractorInfo xgradcam_extractor() {
  return by_gradient("xgradcam", [](const at::Tensor& activations, const at::Tensor& gradient) {
    return over_positions(gradient * activations) / (over_positions(activations) + 1e-7) * activations;
  });
}

ExtractorInfo layercam_extractor() {
  return by_gradient("layercam", [](const at::Tensor& activations, const at::Tensor& gradient) {
    return gradient.relu() * activations;
  });
}

ExtractorInfo hirescam_extractor() {
  return by_gradient("hirescam",
                     [](const at::Tensor& activations, const at::Tensor& gradient) { return gradient * activations; });
}

ExtractorInfo bagcams_extractor() {
  const auto weighting = [](const at::Tensor& activations, const at::Tensor& gradient) {
    const auto evidence = gradient * activations;
    return ((1 + evidence.mean({2, 3}, true)) * evidence).relu();
  };
  auto extractor = by_gradient("bagcams", weighting, Backward::guided_of_logarithm);
  extractor.default_layer_from_end = 1;
  return extractor;
}

}  // namespace wsol
