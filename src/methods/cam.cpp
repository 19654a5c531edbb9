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
  const auto [features, classified] = backbone_.represent(inputs.images, {});
  return {classifier_.logits(classified), classifier_.maps(features, inputs.labels)};
}

MethodInfo cam_method() { return {"cam", make_method<Cam>}; }

}  // namespace wsol
