// The few-shot baseline (Choe et al., 2020): learns foreground from the truth that other methods only validate on.
#include <ATen/ATen.h>

#include "wsol/methods/losses.hpp"
#include "wsol/methods/method.hpp"
#include "wsol/metrics/types.hpp"

namespace wsol {
namespace {

class FewShot : public Method {
 public:
  explicit FewShot(const MethodSetup& setup)
      : backbone_(setup.backbone(Attachment::classifier)),
        foreground_(conv(backbone_.head_scope.with_role(Role::classifier) / "foreground",
                         {backbone_.channels(Tap::features), 1, {1, 1}})) {}

  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override {
    const auto logits = upsample(foreground_(backbone_.features(inputs.images, pass), pass), inputs.images);
    return pixel_cross_entropy(logits, inputs.truth == mask_foreground, inputs.truth != mask_ignored, pass);
  }

  Prediction predict(const Inputs& inputs) const override {
    return {.maps = foreground_(backbone_.features(inputs.images, {}), {}).sigmoid()};
  }

 private:
  Backbone backbone_;
  Layer foreground_;
};

}  // namespace

MethodInfo fsl_method() { return {.name = "fsl", .make = make_method<FewShot>, .trains_on_truth = true}; }

}  // namespace wsol
