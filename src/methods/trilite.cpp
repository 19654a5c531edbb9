// TriLite (CVPR 2026): on a frozen transformer, a small head divides the patches into object, background and neither.
#include <ATen/ATen.h>

#include <limits>

#include "wsol/methods/losses.hpp"
#include "wsol/methods/method.hpp"
#include "wsol/models/probe.hpp"
#include "wsol/models/transformer.hpp"

namespace wsol {
namespace {

/// A fully connected layer that starts as PyTorch's do.
struct FullyConnected {
  FullyConnected(const Scope& scope, std::int64_t inputs, std::int64_t outputs)
      : weight((scope / "weight").uniform({outputs, inputs}, 1 / std::sqrt(inputs))),
        bias((scope / "bias").uniform({outputs}, 1 / std::sqrt(inputs))) {}

  at::Tensor operator()(const at::Tensor& vectors) const {
    return probe_output("linear", at::linear(probe_input("linear", vectors), weight, bias));
  }

  at::Tensor weight;
  at::Tensor bias;
};

class TriLite : public Method {
 public:
  explicit TriLite(const MethodSetup& setup)
      : backbone_(setup.backbone(Attachment::own_heads, /*is_frozen=*/true)),
        regions_(at_base_rate("regions") / "conv", at_base_rate("regions") / "bn", {width(), 3}, 1e-5,
                 /*has_relu=*/false),
        region_classifier_(at_base_rate("region_classifier"), width(), setup.class_count()),
        classifier_(backbone_.head_scope / "token_classifier", width(), setup.class_count()),
        alpha_(setup.value("trilite_alpha")),
        region_dropout_(setup.value("trilite_region_dropout")),
        token_dropout_(setup.value("trilite_token_dropout")) {}

  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override {
    const auto tokens = frozen_tokens(inputs);
    const auto weights = shares(tokens, pass).flatten(2);
    const auto patches = tokens.as_grid(tokens.values).flatten(2).transpose(1, 2);
    const auto pooled = at::bmm(weights, patches) / (weights.sum(2, true) + 1e-6);
    const auto region_logits = [&](int region, std::string_view name) {
      return region_classifier_(drop_channels(pooled.select(1, region), region_dropout_, name, pass));
    };
    const auto object_in_background =
        region_logits(1, "trilite background").softmax(1).gather(1, inputs.labels.unsqueeze(1));
    return cross_entropy(logits(tokens, pass), inputs.labels, pass) +
           cross_entropy(region_logits(0, "trilite object"), inputs.labels, pass) -
           (1 - object_in_background + 1e-7).log().sum() * (alpha_ / static_cast<double>(pass.batch_size));
  }

  Prediction predict(const Inputs& inputs) const override {
    const auto tokens = frozen_tokens(inputs);
    return {logits(tokens, {}), shares(tokens, {}).narrow(1, 0, 1)};
  }

  /// Before the final norm, and with positions resampled as DINOv2's own code does it.
  at::Tensor frozen_features(const at::Tensor& images, bool /*is_training*/) const override {
    const auto& trunk = backbone_.transformer();
    return trunk.run_blocks(trunk.embed(images, /*position_offset=*/0.1), {}).values;
  }

 private:
  std::int64_t width() const { return backbone_.channels(Tap::features); }
  Scope at_base_rate(const char* name) const { return backbone_.head_scope.with_role(Role::features) / name; }

  Tokens frozen_tokens(const Inputs& inputs) const {
    return backbone_.transformer().as_tokens(
        inputs.features.defined() ? inputs.features : frozen_features(inputs.images, false), inputs.images);
  }

  /// N x 3 x h x w: each patch's share of object, background and neither.
  at::Tensor shares(const Tokens& tokens, const Pass& pass) const {
    return widen(regions_(tokens.patches(), pass)).softmax(1);
  }

  at::Tensor logits(const Tokens& tokens, const Pass& pass) const {
    return classifier_(drop_channels(tokens.values.select(1, 0), token_dropout_, "trilite token", pass));
  }

  Backbone backbone_;
  ConvNorm regions_;
  FullyConnected region_classifier_;
  FullyConnected classifier_;
  double alpha_;
  double region_dropout_;
  double token_dropout_;
};

}  // namespace

MethodInfo trilite_method() {
  return {.name = "trilite",
          .make = make_method<TriLite>,
          .flags = {{"trilite_alpha", 100, "the weight of the loss that keeps the object out of the background", 0,
                     std::numeric_limits<double>::infinity()},
                    {"trilite_region_dropout", 0.5, "dropout on the regions' pooled features", 0, 0.99},
                    {"trilite_token_dropout", 0.5, "dropout on the class token", 0, 0.99}},
          .needs = ability::tokens,
          .can_share_trunk = true};
}

}  // namespace wsol
