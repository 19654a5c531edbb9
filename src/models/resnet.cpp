#include <fmt/format.h>

#include "wsol/models/architectures.hpp"
#include "wsol/models/backbone.hpp"

namespace wsol {
namespace {

constexpr double epsilon = 1e-5;

Layer shortcut_of(const Scope& block, std::int64_t inputs, std::int64_t outputs, std::int64_t stride) {
  if (inputs == outputs) return sequence({});
  const auto downsample = block / "downsample";
  return ConvNorm(downsample / 0, downsample / 1, {inputs, outputs, {1, 1}, stride}, epsilon, false);
}

Layer bottleneck(const Scope& scope, std::int64_t inputs, std::int64_t width, std::int64_t stride) {
  const ConvNorm reduce(scope / "conv1", scope / "bn1", {inputs, width, {1, 1}}, epsilon);
  const ConvNorm mix(scope / "conv2", scope / "bn2", {width, width, {3, 3}, stride}, epsilon);
  const ConvNorm expand(scope / "conv3", scope / "bn3", {width, 4 * width, {1, 1}}, epsilon);
  const auto shortcut = shortcut_of(scope, inputs, 4 * width, stride);
  return [=](const at::Tensor& input, const Pass& pass) {
    const auto mixed = mix(reduce(input, pass), pass);
    return expand(mixed, pass, shortcut(input, pass));
  };
}

Layer basic_block(const Scope& scope, std::int64_t inputs, std::int64_t width, std::int64_t stride) {
  const ConvNorm first(scope / "conv1", scope / "bn1", {inputs, width, {3, 3}, stride}, epsilon);
  const ConvNorm second(scope / "conv2", scope / "bn2", {width, width}, epsilon);
  const auto shortcut = shortcut_of(scope, inputs, width, stride);
  return [=](const at::Tensor& input, const Pass& pass) {
    const auto hidden = first(input, pass);
    return second(hidden, pass, shortcut(input, pass));
  };
}

/// The reference's name for a block: an attention layer after block 0 takes up an index, and side outputs cut layer3
/// in two.
std::string block_name(int layer, int block, Attachment attachment) {
  if (attachment == Attachment::side_outputs && layer == 3) {
    return block == 0 ? "SPG_A1.0" : fmt::format("SPG_A2.{}", block - 1);
  }
  const bool is_shifted = attachment == Attachment::attention_layers && layer >= 3 && block > 0;
  return fmt::format("layer{}.{}", layer, is_shifted ? block + 1 : block);
}

Backbone make_resnet(const Scope& root, const BackboneOptions& options, const std::array<int, 4>& block_counts,
                     bool has_bottlenecks) {
  const bool has_two_stages = options.ability == ability::two_stages;
  Backbone backbone;
  backbone.head_scope = root;
  if (options.attachment == Attachment::own_heads && !has_two_stages)
    backbone.head_scope.kernel_init = KernelInit::he_normal;
  backbone.side_width = 1024;

  const auto trunk = backbone.head_scope.pretrained_as("");
  backbone.append(ConvNorm(trunk / "conv1", trunk / "bn1", {3, 64, {7, 7}, 2}, epsilon));
  backbone.append(max_pool(3, 2, 1));
  std::int64_t channels = 64;
  for (int layer = 1; layer <= 4; ++layer) {
    const std::int64_t width = 32 << layer;
    const bool halves = layer == 2 || (layer == 3 && !options.large_feature_map && !has_two_stages);
    for (int block = 0; block < block_counts[layer - 1]; ++block) {
      const auto scope = (trunk / block_name(layer, block, options.attachment))
                             .pretrained_as(fmt::format("layer{}.{}", layer, block))
                             .with_role(layer == 4 && !has_two_stages ? Role::classifier : Role::features);
      backbone.append(
          (has_bottlenecks ? bottleneck : basic_block)(scope, channels, width, halves && block == 0 ? 2 : 1));
      channels = has_bottlenecks ? 4 * width : width;
      if (layer >= 3 && block == 0) backbone.mark(layer == 3 ? Tap::attention_1 : Tap::attention_2, channels);
      if (layer == 3 && block == 0) backbone.mark(Tap::side_1, channels);
    }
    backbone.mark(fmt::format("layer{}", layer), channels);
    if (layer == 3) backbone.mark(Tap::side_2, channels);
    if (layer == 3 && has_two_stages) {
      backbone.mark("middle", channels);
      backbone.append(max_pool(2, 2, 0));
    }
  }
  backbone.mark(Tap::attention_3, channels);
  backbone.mark(Tap::features, channels);

  backbone.make_classifier = [=](std::int64_t classes) {
    if (options.attachment == Attachment::side_outputs)
      return Classifier::convolution(root / "SPG_A4", channels, classes);
    const auto scope = (options.has_imagenet_classes ? trunk : root) / "fc";
    return Classifier::linear(scope.with_role(Role::classifier), channels, classes);
  };
  return backbone;
}

}  // namespace

Backbone make_resnet18(const Scope& root, const BackboneOptions& options) {
  return make_resnet(root, options, {2, 2, 2, 2}, false);
}

Backbone make_resnet34(const Scope& root, const BackboneOptions& options) {
  return make_resnet(root, options, {3, 4, 6, 3}, false);
}

Backbone make_resnet50(const Scope& root, const BackboneOptions& options) {
  return make_resnet(root, options, {3, 4, 6, 3}, true);
}

Backbone make_resnet101(const Scope& root, const BackboneOptions& options) {
  return make_resnet(root, options, {3, 4, 23, 3}, true);
}

Backbone make_resnet152(const Scope& root, const BackboneOptions& options) {
  return make_resnet(root, options, {3, 8, 36, 3}, true);
}

}  // namespace wsol
