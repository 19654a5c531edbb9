#include "wsol/methods/method.hpp"

namespace wsol {

Backbone MethodSetup::backbone(Attachment attachment, bool is_frozen) const {
  auto made = make_backbone(config_.architecture, root_,
                            {.attachment = attachment,
                             .large_feature_map = config_.large_feature_map,
                             .has_imagenet_classes = classes_.are_imagenets,
                             .ability = find_method(config_.wsol_method).needs,
                             .stochastic_depth = config_.stochastic_depth});
  if (!is_frozen && !config_.freeze_backbone) return made;
  // With nothing in it that needs a gradient, the trunk keeps no activations either.
  for (auto& weight : *root_.weights) {
    if (weight.pretrained_name.empty()) continue;
    weight.role = Role::buffer;
    weight.value.set_requires_grad(false);
  }
  return made;
}

}  // namespace wsol
