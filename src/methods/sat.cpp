// Spatial-aware token (Wu et al., 2023): one more token learns which patches the last blocks may attend to.
#include <ATen/ATen.h>

#include "patch_classifier.hpp"
#include "wsol/methods/losses.hpp"
#include "wsol/methods/method.hpp"
#include "wsol/models/transformer.hpp"

namespace wsol {
namespace {

/// The authors' fixed 3x3 filter, with zero padding. By sums, which TF32 does not round.
at::Tensor smoothed(const at::Tensor& maps) {
  constexpr std::array weight_by_distance{0.80543974, 0.0460116, 0.00262846};
  const auto padded = at::constant_pad_nd(maps, {1, 1, 1, 1});
  auto sum = at::zeros_like(maps);
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      const auto neighbours = padded.narrow(2, row, maps.size(2)).narrow(3, column, maps.size(3));
      sum = sum.add(neighbours, weight_by_distance[std::abs(row - 1) + std::abs(column - 1)]);
    }
  }
  return sum;
}

class Sat : public Method {
 public:
  explicit Sat(const MethodSetup& setup)
      : backbone_(setup.backbone(Attachment::own_heads)),
        token_(new_token("loc_token")),
        position_(new_token("loc_embed")),
        classifier_(patch_classifier(backbone_, setup.class_count(), false)),
        area_(setup.value("sat_area")) {}

  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override {
    const auto seen = forward(inputs.images, pass);
    const auto& logits = seen.logits;
    const auto& maps = seen.maps;
    const auto batch_mean = [&](const at::Tensor& values) { return values.mean({1, 2, 3}).sum() / pass.batch_size; };
    // The absolute value is of the whole batch's mean, so each rank's part takes the sign of the total.
    const auto excess_area = batch_mean(maps - area_);
    const auto total_excess = excess_area.detach().clone();
    pass.group.all_reduce(total_excess);
    const auto smooth = smoothed(maps);
    return cross_entropy(logits, inputs.labels, pass) + excess_area * total_excess.sign() +
           batch_mean(smooth * (1 - smooth));
  }

  Prediction predict(const Inputs& inputs) const override { return forward(inputs.images, {}); }

 private:
  static constexpr int masked_blocks = 3;

  at::Tensor new_token(const char* name) const {
    return (backbone_.head_scope / name).normal({1, 1, backbone_.channels(Tap::features)}, 0.02);
  }

  Prediction forward(const at::Tensor& images, const Pass& pass) const {
    const auto& trunk = backbone_.transformer();
    auto tokens = trunk.embed(images);
    tokens.values = at::cat({tokens.values, (token_ + position_).expand({images.size(0), -1, -1})}, 1);
    std::vector<at::Tensor> masks;
    const auto mask_attention = [&](int block, Heads& heads) {
      if (block < trunk.shape().depth - masked_blocks) return;
      const auto& mask = masks.emplace_back(heads.logits_of(-1).mean(1).sigmoid());
      // Scaling a key's attention is scaling its value, which leaves the attention to the fused kernel.
      heads.values = heads.values * mask.to(heads.values.scalar_type()).unsqueeze(1).unsqueeze(3);
    };
    tokens = trunk.final_norm(trunk.run_blocks(tokens, pass, mask_attention));
    return {classifier_.logits(tokens.patches()), tokens.as_grid(at::stack(masks, 2).mean(2, true))};
  }

  Backbone backbone_;
  at::Tensor token_;
  at::Tensor position_;
  Classifier classifier_;
  double area_;
};

}  // namespace

MethodInfo sat_method() {
  return {.name = "sat",
          .make = make_method<Sat>,
          .flags = {{"sat_area", 0.25, "the share of the batch's pixels that the maps should cover"}},
          .needs = ability::tokens};
}

}  // namespace wsol
