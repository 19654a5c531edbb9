// Adversarial complementary learning (Zhang et al., 2018): a second head must classify without what the first found.
#include <ATen/ATen.h>

#include "wsol/methods/losses.hpp"
#include "wsol/methods/method.hpp"

namespace wsol {
namespace {

struct Head {
  Head(const Backbone& backbone, const std::string& name, std::int64_t classes)
      : hidden(sequence(
            {conv_relu(backbone.head_scope / name / 0, {backbone.channels(Tap::features), backbone.head_width}),
             conv_relu(backbone.head_scope / name / 2, {backbone.head_width, backbone.head_width})})),
        classifier(Classifier::convolution(backbone.head_scope / name / 4, backbone.head_width, classes)) {}

  /// With the map normalised.
  Prediction operator()(const at::Tensor& features, const at::Tensor& labels, const Pass& pass) const {
    const auto values = hidden(features, pass);
    return {classifier.logits(values), min_max(classifier.maps(values.detach(), labels))};
  }

  Layer hidden;
  Classifier classifier;
};

class Acol : public Method {
 public:
  explicit Acol(const MethodSetup& setup)
      : backbone_(setup.backbone(Attachment::own_heads)),
        first_(backbone_, "classifier_A", setup.class_count()),
        second_(backbone_, "classifier_B", setup.class_count()),
        threshold_(setup.value("acol_threshold")) {}

  at::Tensor loss(const Inputs& inputs, const Pass& pass) const override {
    const auto [first, second] = both_heads(inputs, pass);
    return cross_entropy(first.logits, inputs.labels, pass) + cross_entropy(second.logits, inputs.labels, pass);
  }

  Prediction predict(const Inputs& inputs) const override {
    const auto [first, second] = both_heads(inputs, {});
    return {first.logits, at::maximum(first.maps, second.maps)};
  }

 private:
  std::pair<Prediction, Prediction> both_heads(const Inputs& inputs, const Pass& pass) const {
    const auto features = backbone_.features(inputs.images, pass);
    const auto first = first_(features, inputs.labels, pass);
    const auto is_kept = (first.maps < threshold_).to(features.scalar_type());
    return {first, second_(features * is_kept, inputs.labels, pass)};
  }

  Backbone backbone_;
  Head first_;
  Head second_;
  double threshold_;
};

}  // namespace

MethodInfo acol_method() {
  return {"acol", make_method<Acol>, {{"acol_threshold", 0.7, "erases where the first head's map reaches this"}}};
}

}  // namespace wsol
