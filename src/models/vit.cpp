// ViT, DeiT and DINOv2, which differ only in their shapes.
#include "vit.hpp"

#include "wsol/models/backbone.hpp"
#include "wsol/models/transformer.hpp"

namespace wsol {
namespace {

Backbone make_transformer(const Scope& root, const BackboneOptions& options, Transformer::Shape shape,
                          bool has_pretrained_head) {
  shape.heads = attention_heads(shape.width);
  const auto trunk = root.pretrained_as("");
  Backbone backbone;
  backbone.head_scope = root.with_role(Role::classifier);
  backbone.set_transformer(std::make_shared<Transformer>(trunk, shape, options.stochastic_depth));
  backbone.has_pretrained_classifier = has_pretrained_head && options.has_imagenet_classes;
  const auto head = (backbone.has_pretrained_classifier ? trunk : root) / "head";
  backbone.make_classifier = [head, width = shape.width](std::int64_t classes) {
    return Classifier::linear(head.with_role(Role::classifier), width, classes);
  };
  return backbone;
}

Transformer::Shape dinov2(std::int64_t width) {
  return {.width = width, .patch_size = 14, .position_side = 37, .has_layer_scale = true};
}

}  // namespace

Backbone make_deit_tiny(const Scope& root, const BackboneOptions& options) {
  return make_transformer(root, options, {.width = 192}, true);
}

Backbone make_deit_small(const Scope& root, const BackboneOptions& options) {
  return make_transformer(root, options, {.width = 384}, true);
}

Backbone make_deit_base(const Scope& root, const BackboneOptions& options) {
  return make_transformer(root, options, {.width = 768}, true);
}

Backbone make_vit_base(const Scope& root, const BackboneOptions& options) {
  return make_transformer(
      root, options,
      {.width = 768, .norm_epsilon = 1e-12, .input_mean = {0.5, 0.5, 0.5}, .input_deviation = {0.5, 0.5, 0.5}}, true);
}

Backbone make_dinov2_small(const Scope& root, const BackboneOptions& options) {
  return make_transformer(root, options, dinov2(384), false);
}

Backbone make_dinov2_base(const Scope& root, const BackboneOptions& options) {
  return make_transformer(root, options, dinov2(768), false);
}

Backbone make_tiny_vit(const Scope& root, const BackboneOptions& options) {
  auto backbone = make_transformer(root, options, {.width = 32, .depth = 4}, false);
  backbone.head_width = 32;
  return backbone;
}

}  // namespace wsol
