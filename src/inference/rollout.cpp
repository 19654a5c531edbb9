// Attention rollout (Abnar and Zuidema, 2020), and its form with gradients (Gupta et al., 2022): how much of each patch
// reaches the class token through all the blocks.
#include <ATen/ATen.h>
#include <torch/csrc/autograd/autograd.h>

#include <ranges>

#include "wsol/inference/extractors.hpp"
#include "wsol/models/inspection.hpp"

namespace wsol {
namespace {

ExtractorInfo by_rollout(std::string name, bool weighs_by_gradient) {
  const auto extract = [=](const Method& method, const Inputs& inputs, const std::string& /*layer*/) {
    const Inspection inspection({.keeps_attention = true, .needs_gradient = weighs_by_gradient});
    const auto logits = method.predict(inputs).logits;
    auto flows = inspection.attention;
    if (weighs_by_gradient) {
      const auto gradients = torch::autograd::grad({label_logits(logits, inputs.labels).sum()}, flows);
      for (std::size_t block = 0; block < flows.size(); ++block)
        flows[block] = (flows[block].detach() * gradients[block]).relu();
    }
    // Only the class token's row of the product is wanted, so it is multiplied out from the last block's end.
    const auto identity = at::eye(flows.front().size(2), flows.front().options());
    auto row = identity.narrow(0, 0, 1);
    for (const auto& flow : std::views::reverse(flows)) {
      const auto with_residual = flow.mean(1) + identity;
      row = at::matmul(row, with_residual / with_residual.sum(2, true));
    }
    return Prediction{logits, inspection.as_grid(row.transpose(1, 2))};
  };
  return {std::move(name), extract, ability::tokens, /*needs_logits=*/weighs_by_gradient,
          /*default_layer_from_end=*/-1};
}

}  // namespace

ExtractorInfo rollout_extractor() { return by_rollout("rollout", false); }

ExtractorInfo grad_rollout_extractor() { return by_rollout("grad_rollout", true); }

}  // namespace wsol
