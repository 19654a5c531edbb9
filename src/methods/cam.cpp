#include "wsol/methods/cam.hpp"

#include "wsol/methods/losses.hpp"
#include "wsol/models/transformer.hpp"

namespace wsol {
namespace {

/// CAM itself. Unlike the methods that derive from Cam, it leaves the batch and the inside of the trunk as they are,
/// and so can go on from a frozen trunk's output.
class PlainCam : public Cam {
 public:
  explicit PlainCam(const MethodSetup& setup)
      : Cam(setup),
        is_transformer_(find_architecture(setup.config().architecture).has(ability::tokens)),
        last_pretrained_layer_(find_architecture(setup.config().architecture).layers.back()) {}

  at::Tensor frozen_features(const at::Tensor& images, bool is_training) const override {
    if (!is_transformer_) return backbone_.run("", last_pretrained_layer_, images, {});
    if (is_training) return backbone_.classified(images, {});
    const auto& trunk = backbone_.transformer();
    return trunk.final_norm(trunk.run_blocks(trunk.embed(images), {})).values;
  }

  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override {
    if (!inputs.features.defined()) return Cam::loss(inputs, pass);
    const auto classified =
        is_transformer_ ? inputs.features : backbone_.run(last_pretrained_layer_, "", inputs.features, pass);
    return cross_entropy(classifier_.logits(classified), inputs.labels, pass);
  }

  Prediction predict(const Inputs& inputs) const override {
    if (!inputs.features.defined()) return Cam::predict(inputs);
    if (!is_transformer_) {
      const auto features = backbone_.run(last_pretrained_layer_, "", inputs.features, {});
      return predict_from({features, features}, inputs.labels);
    }
    const auto tokens = backbone_.transformer().as_tokens(inputs.features, inputs.images);
    return predict_from({tokens.patches(), tokens.values.select(1, 0).unsqueeze(2).unsqueeze(3)}, inputs.labels);
  }

 private:
  bool is_transformer_;
  std::string last_pretrained_layer_;  ///< Of a chain of layers.
};

}  // namespace

Cam::Cam(const MethodSetup& setup, Attachment attachment)
    : backbone_(setup.backbone(attachment)), classifier_(backbone_.make_classifier(setup.class_count())) {}

at::Tensor Cam::logits(const at::Tensor& images, const Pass& pass) const {
  return classifier_.logits(backbone_.classified(images, pass));
}

at::Tensor Cam::loss(const Inputs& inputs, const Pass& pass) const {
  return cross_entropy(logits(inputs.images, pass), inputs.labels, pass);
}

Prediction Cam::predict(const Inputs& inputs) const {
  return predict_from(backbone_.represent(inputs.images, {}), inputs.labels);
}

Prediction Cam::predict_from(const Representation& seen, const at::Tensor& labels) const {
  const auto maps_for = [this, seen](const at::Tensor& wanted) { return classifier_.maps(seen.features, wanted); };
  return {classifier_.logits(seen.classified), maps_for(labels), maps_for};
}

MethodInfo cam_method() {
  return taking_several_labels({.name = "cam", .make = make_method<PlainCam>, .can_share_trunk = true});
}

}  // namespace wsol
