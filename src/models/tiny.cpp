#include "wsol/models/architectures.hpp"
#include "wsol/models/backbone.hpp"

namespace wsol {

/// Four batch-normalised convolutions, which learn the demo's data in seconds.
Backbone make_tiny(const Scope& root, const BackboneOptions& options) {
  Backbone backbone;
  backbone.head_scope = root.with_role(Role::classifier);
  backbone.head_width = backbone.side_width = backbone.foreground_width = 32;
  const auto append = [&](const char* name, const ConvShape& shape) {
    const auto scope = root.pretrained_as("") / name;
    backbone.append(ConvNorm(scope / "conv", scope / "bn", shape, 1e-5));
    backbone.mark(name, shape.outputs);
  };
  append("block1", {.inputs = 3, .outputs = 16, .kernel = {4, 4}, .stride = 4, .is_padded = false});
  append("block2", {16, 32, {3, 3}, 2});
  backbone.mark(Tap::attention_1, 32);
  const bool has_two_stages = options.ability == ability::two_stages;
  if (has_two_stages) backbone.mark("middle", 32);
  append("block3", {32, 32, {3, 3}, options.large_feature_map && !has_two_stages ? 1 : 2});
  backbone.mark(Tap::attention_2, 32);
  backbone.mark(Tap::side_1, 32);
  append("block4", {32, 64, {1, 1}});
  backbone.mark(Tap::attention_3, 64);
  backbone.mark(Tap::side_2, 64);
  backbone.mark(Tap::features, 64);
  backbone.make_classifier = [head = backbone.head_scope](std::int64_t classes) {
    return Classifier::linear(head / "fc", 64, classes);
  };
  return backbone;
}

}  // namespace wsol
