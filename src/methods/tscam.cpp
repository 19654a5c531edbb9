// Token semantic coupled attention map (Gao et al., 2021): the class token's attention, weighted by each patch's class.
#include <ATen/ATen.h>

#include "patch_classifier.hpp"
#include "wsol/methods/losses.hpp"
#include "wsol/methods/method.hpp"
#include "wsol/models/transformer.hpp"

namespace wsol {
namespace {

class TsCam : public Method {
 public:
  explicit TsCam(const MethodSetup& setup)
      : backbone_(setup.backbone(Attachment::own_heads)),
        classifier_(patch_classifier(backbone_, setup.class_count(), backbone_.has_pretrained_classifier)) {}

  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override {
    return cross_entropy(classifier_.logits(backbone_.features(inputs.images, pass)), inputs.labels, pass);
  }

  Prediction predict(const Inputs& inputs) const override {
    at::Tensor attention;  // The class token's, averaged over heads and summed over blocks.
    const auto add_attention = [&](int block, const Heads& heads) {
      const auto own = heads.logits_of(0).softmax(2).mean(1);
      attention = block == 0 ? own : attention + own;
    };
    const auto& trunk = backbone_.transformer();
    const auto tokens = trunk.final_norm(trunk.run_blocks(trunk.embed(inputs.images), {}, add_attention));
    const auto patches = tokens.patches();
    return {classifier_.logits(patches),
            tokens.as_grid(attention.unsqueeze(2)) * classifier_.maps(patches, inputs.labels)};
  }

 private:
  Backbone backbone_;
  Classifier classifier_;
};

}  // namespace

MethodInfo tscam_method() { return {.name = "tscam", .make = make_method<TsCam>, .needs = ability::tokens}; }

}  // namespace wsol
