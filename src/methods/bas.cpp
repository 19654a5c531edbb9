// Background activation suppression (Wu et al., 2022): a map is good if erasing it leaves no evidence of the class.
#include <ATen/ATen.h>

#include <limits>

#include "wsol/methods/losses.hpp"
#include "wsol/methods/method.hpp"
#include "wsol/models/probe.hpp"

namespace wsol {
namespace {

class Bas : public Method {
 public:
  explicit Bas(const MethodSetup& setup)
      : backbone_(setup.backbone(Attachment::own_heads)),
        alpha_(setup.value("bas_alpha")),
        lambda_(setup.value("bas_lambda")) {
    const auto heads = backbone_.head_scope.with_role(Role::classifier);
    const auto width = backbone_.head_width;
    const auto classes = setup.class_count();
    backbone_.append(sequence({conv_relu(heads / "classifier_cls" / 0, {backbone_.channels(Tap::features), width}),
                               conv_relu(heads / "classifier_cls" / 2, {width, width}),
                               conv_relu(heads / "classifier_cls" / 4, {width, classes, {1, 1}})}));
    const auto locator = heads / "classifier_loc" / 0;
    const auto kernel = (locator / "weight").kernel({classes, backbone_.channels("middle"), 3, 3});
    locator_ = Classifier::wide_convolution(kernel, (locator / "bias").constant(classes, 0));
  }

  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override {
    const auto features = backbone_.run("", "middle", inputs.images, pass);
    const auto evidence = class_evidence(features, pass);
    const auto logits = evidence.mean({2, 3});
    const auto maps = locator_.maps(features, inputs.labels).sigmoid();

    auto second_look = pass;
    second_look.holds_weights_constant = true;
    const auto erased = features.detach() * (1 - maps).to(features.scalar_type());
    const auto of_label = [&](const at::Tensor& scores) {
      return probe_output("label's score", scores.gather(1, inputs.labels.unsqueeze(1)));
    };
    const auto left = of_label(class_evidence(erased, second_look).mean({2, 3}));
    const auto whole = of_label(logits.detach());
    const auto share_left = (left / (whole + 1e-8)).masked_fill(left >= whole, 0);

    const auto within_map = (evidence * at::avg_pool2d(maps, 2)).mean({2, 3});
    return cross_entropy(logits, inputs.labels, pass) + cross_entropy(within_map, inputs.labels, pass) * alpha_ +
           (share_left.sum() + maps.mean({1, 2, 3}).sum() * lambda_) / pass.batch_size;
  }

  Prediction predict(const Inputs& inputs) const override {
    const auto features = backbone_.run("", "middle", inputs.images, {});
    return {class_evidence(features, {}).mean({2, 3}), locator_.maps(features, inputs.labels).sigmoid()};
  }

 private:
  /// N x classes x h x w, at half the features' side.
  at::Tensor class_evidence(const at::Tensor& features, const Pass& pass) const {
    return widen(backbone_.run("middle", "", features, pass));
  }

  Backbone backbone_;
  Classifier locator_;
  double alpha_;
  double lambda_;
};

}  // namespace

MethodInfo bas_method() {
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  return {.name = "bas",
          .make = make_method<Bas>,
          .flags = {{"bas_alpha", 0.5, "the weight of classifying from within the map", 0, unbounded},
                    {"bas_lambda", 1.2, "the weight of the map's area", 0, unbounded}},
          .needs = ability::two_stages};
}

}  // namespace wsol
