#include "wsol/methods/cam.hpp"

#include "wsol/methods/losses.hpp"

namespace wsol {

Cam::Cam(const MethodSetup& setup, Attachment attachment)
    : backbone_(setup.backbone(attachment)), classifier_(backbone_.make_classifier(setup.class_count())) {}

at::Tensor Cam::logits(const at::Tensor& images, const Pass& pass) const {
  return classifier_.logits(backbone_.classified(images, pass));
}

at::Tensor Cam::loss(const Inputs& inputs, const Pass& pass) const {
  return cross_entropy(logits(inputs.images, pass), inputs.labels, pass);
}

Prediction Cam::predict(const Inputs& inputs) const {
  const auto seen = backbone_.represent(inputs.images, {});
  const auto maps_for = [this, seen](const at::Tensor& labels) { return classifier_.maps(seen.features, labels); };
  return {classifier_.logits(seen.classified), maps_for(inputs.labels), maps_for};
}

MethodInfo cam_method() { return {"cam", make_method<Cam>}; }

}  // namespace wsol
