// CutMix (Yun et al., 2019): patches of other images, with their labels, take the place of hidden ones.
#include "wsol/methods/cutmix.hpp"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "wsol/methods/cam.hpp"
#include "wsol/methods/losses.hpp"

namespace wsol {

MixedBatch cut_and_mix(const Inputs& inputs, double beta, double probability, const Pass& pass) {
  auto random = pass.batch_random("cutmix");
  if (!random.chance(probability) || beta <= 0) return {inputs.images, inputs.labels};

  const auto side = inputs.images.size(2);
  const auto reach =
      static_cast<std::int64_t>(static_cast<double>(side) * std::sqrt(1 - random.symmetric_beta(beta))) / 2;
  const auto row = random.below(side);
  const auto column = random.below(side);
  const auto box_of = [&](const at::Tensor& images) {
    return images.slice(2, std::max<std::int64_t>(row - reach, 0), row + reach)
        .slice(3, std::max<std::int64_t>(column - reach, 0), column + reach);
  };
  const auto partners = random.permutation(pass.batch_size);

  const auto images = inputs.images.clone();
  const auto box = box_of(images);
  if (reach > 0) box.copy_(pass.take_rows(box, partners));
  return {images, pass.take_rows(inputs.labels, partners),
          1 - (static_cast<double>(box.size(2) * box.size(3)) / static_cast<double>(side * side))};
}

namespace {

class CutMix : public Cam {
 public:
  explicit CutMix(const MethodSetup& setup)
      : Cam(setup), beta_(setup.value("cutmix_beta")), probability_(setup.value("cutmix_prob")) {}

  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override {
    const auto mixed = cut_and_mix(inputs, beta_, probability_, pass);
    const auto scores = logits(mixed.images, pass);
    return cross_entropy(scores, inputs.labels, pass) * mixed.own_share +
           cross_entropy(scores, mixed.partner_labels, pass) * (1 - mixed.own_share);
  }

 private:
  double beta_;
  double probability_;
};

}  // namespace

MethodInfo cutmix_method() {
  return taking_several_labels({"cutmix",
                                make_method<CutMix>,
                                {{"cutmix_beta", 1, "the box's area is drawn from Beta(b, b); 0 mixes nothing", 0,
                                  std::numeric_limits<double>::infinity()},
                                 {"cutmix_prob", 1, "the probability that a batch is mixed"}}});
}

}  // namespace wsol
