// Score-CAM (Wang et al., 2020): each channel counts by how well the image is recognised when seen through it.
#include <ATen/ATen.h>

#include "wsol/inference/extractors.hpp"
#include "wsol/models/inspection.hpp"

namespace wsol {
namespace {

/// For one image, 1 x C x 1 x 1 weights of its C x 1 x h x w channels. It costs a forward pass for each channel.
at::Tensor channel_weights(const Method& method, const at::Tensor& image, const at::Tensor& label,
                           const at::Tensor& channels) {
  std::vector<at::Tensor> scores;
  for (const auto& some : channels.split(image.is_cpu() ? 8 : 64)) {
    const auto enlarged = at::upsample_bilinear2d(some.contiguous(), image.sizes().slice(2), /*align_corners=*/true);
    const auto raised = enlarged - enlarged.amin({2, 3}, true);
    const auto masked = image * (raised / (raised.amax({2, 3}, true) + 1e-8));
    const auto labels = label.expand({some.size(0)}).contiguous();
    scores.push_back(
        label_logits(method.predict({masked.contiguous(at::MemoryFormat::ChannelsLast), labels}).logits, labels));
  }
  return at::cat(scores).softmax(0).view({1, -1, 1, 1});
}

Prediction score_cam(const Method& method, const Inputs& inputs, const std::string& layer) {
  at::Tensor logits;
  at::Tensor activations;
  {
    const Inspection inspection({.layer = layer});
    logits = method.predict(inputs).logits;
    activations = inspection.as_grid(inspection.activation);
  }
  std::vector<at::Tensor> weights(inputs.images.size(0));
  for (std::int64_t i = 0; i < std::ssize(weights); ++i) {
    weights[i] = channel_weights(method, inputs.images.narrow(0, i, 1), inputs.labels[i], activations[i].unsqueeze(1));
  }
  return {logits, positive_evidence(at::cat(weights) * activations, inputs.images)};
}

}  // namespace

ExtractorInfo scorecam_extractor() { return {"scorecam", score_cam}; }

}  // namespace wsol
