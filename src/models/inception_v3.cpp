#include "wsol/models/architectures.hpp"
#include "wsol/models/backbone.hpp"

namespace wsol {
namespace {

constexpr std::array<std::int64_t, 2> point{1, 1};
constexpr std::array<std::int64_t, 2> row{1, 7};
constexpr std::array<std::int64_t, 2> column{7, 1};

Layer unit(const Scope& scope, const ConvShape& shape) {
  ConvNorm layer(scope / "conv", scope / "bn", shape, 1e-3);
  layer.is_guidable = false;  // BagCAMs guides PyTorch's ReLU modules, and torchvision calls a function here.
  return layer;
}

/// Units named `name`_1, `name`_2 and so on.
Layer branch(const Scope& scope, const std::string& name, const std::vector<ConvShape>& shapes) {
  std::vector<Layer> units;
  units.reserve(shapes.size());
  for (const auto& shape : shapes)
    units.push_back(unit(scope / (name + "_" + std::to_string(units.size() + 1)), shape));
  return sequence(std::move(units));
}

Layer mixed_5(const Scope& scope, std::int64_t inputs, std::int64_t pool_width) {
  return concatenation({
      unit(scope / "branch1x1", {inputs, 64, point}),
      branch(scope, "branch5x5", {{inputs, 48, point}, {48, 64, {5, 5}}}),
      branch(scope, "branch3x3dbl", {{inputs, 64, point}, {64, 96}, {96, 96}}),
      sequence({average_pool(), unit(scope / "branch_pool", {inputs, pool_width, point})}),
  });
}

/// torchvision's reduction block, without its strides.
Layer mixed_6a(const Scope& scope) {
  return concatenation({
      unit(scope / "branch3x3", {288, 384}),
      branch(scope, "branch3x3dbl", {{288, 64, point}, {64, 96}, {96, 96}}),
      max_pool(3, 1, 1),
  });
}

Layer mixed_6(const Scope& scope, std::int64_t width) {
  return concatenation({
      unit(scope / "branch1x1", {768, 192, point}),
      branch(scope, "branch7x7", {{768, width, point}, {width, width, row}, {width, 192, column}}),
      branch(scope, "branch7x7dbl",
             {{768, width, point},
              {width, width, column},
              {width, width, row},
              {width, width, column},
              {width, 192, row}}),
      sequence({average_pool(), unit(scope / "branch_pool", {768, 192, point})}),
  });
}

Layer mixed_7a(const Scope& scope) {
  return concatenation({
      branch(scope, "branch3x3", {{768, 192, point}, {192, 320, {3, 3}, 2}}),
      branch(scope, "branch7x7x3", {{768, 192, point}, {192, 192, row}, {192, 192, column}, {192, 192, {3, 3}, 2}}),
      max_pool(3, 2, 1),
  });
}

Layer mixed_7(const Scope& scope, std::int64_t inputs) {
  const auto fork = [&](const std::string& name) {
    return concatenation(
        {unit(scope / (name + "a"), {384, 384, {1, 3}}), unit(scope / (name + "b"), {384, 384, {3, 1}})});
  };
  return concatenation({
      unit(scope / "branch1x1", {inputs, 320, point}),
      sequence({branch(scope, "branch3x3", {{inputs, 384, point}}), fork("branch3x3_2")}),
      sequence({branch(scope, "branch3x3dbl", {{inputs, 448, point}, {448, 384}}), fork("branch3x3dbl_3")}),
      sequence({average_pool(), unit(scope / "branch_pool", {inputs, 192, point})}),
  });
}

void append_trunk(Backbone& backbone, const Scope& trunk, bool large_feature_map) {
  backbone.append(sequence({
      unit(trunk / "Conv2d_1a_3x3", {3, 32, {3, 3}, 2}),
      unit(trunk / "Conv2d_2a_3x3", {.inputs = 32, .outputs = 32, .is_padded = false}),
      unit(trunk / "Conv2d_2b_3x3", {32, 64}),
      max_pool(3, 2, 1, true),
      unit(trunk / "Conv2d_3b_1x1", {64, 80, point}),
      unit(trunk / "Conv2d_4a_3x3", {.inputs = 80, .outputs = 192, .is_padded = false}),
      max_pool(3, 2, 1, true),
      mixed_5(trunk / "Mixed_5b", 192, 32),
      mixed_5(trunk / "Mixed_5c", 256, 64),
      mixed_5(trunk / "Mixed_5d", 288, 64),
  }));
  backbone.mark("Mixed_5d", 288);
  backbone.mark(Tap::attention_1, 288);
  if (!large_feature_map) backbone.append(max_pool(3, 2, 0, true));
  backbone.mark(Tap::side_1, 288);
  backbone.append(mixed_6a(trunk / "Mixed_6a"));
  backbone.mark("Mixed_6a", 768);
  const auto append_block = [&](const char* name, std::int64_t width) {
    backbone.append(mixed_6(trunk / name, width));
    backbone.mark(name, 768);
  };
  append_block("Mixed_6b", 128);
  append_block("Mixed_6c", 160);
  append_block("Mixed_6d", 160);
  backbone.mark(Tap::side_2, 768);
  append_block("Mixed_6e", 192);
  backbone.mark(Tap::attention_2, 768);
}

}  // namespace

Backbone make_inception_v3(const Scope& root, const BackboneOptions& options) {
  const auto head = root.with_role(Role::classifier);
  Backbone backbone;
  backbone.head_scope = head;
  const auto trunk = root.pretrained_as("");
  const bool has_two_stages = options.ability == ability::two_stages;
  append_trunk(backbone, trunk, options.large_feature_map || has_two_stages);

  std::int64_t channels = 768;
  if (has_two_stages) {
    backbone.mark("middle", channels);
    backbone.append(
        sequence({mixed_7a(trunk / "Mixed_7a"), mixed_7(trunk / "Mixed_7b", 1280), mixed_7(trunk / "Mixed_7c", 2048)}));
    channels = 2048;
  }
  if (options.attachment != Attachment::own_heads) {
    const bool has_dropout = options.attachment != Attachment::attention_layers;
    for (const char* name : {"SPG_A3_1b", "SPG_A3_2b"}) {
      if (has_dropout) backbone.append(dropout(name));
      backbone.append(conv_relu(head / name / 0, {channels, 1024}));
      channels = 1024;
    }
    if (has_dropout) backbone.append(dropout("SPG_A4"));
  }
  backbone.mark(Tap::attention_3, channels);
  backbone.mark(Tap::features, channels);
  backbone.make_classifier = [=](std::int64_t classes) {
    return Classifier::convolution(head / "SPG_A4", channels, classes);
  };
  return backbone;
}

}  // namespace wsol
