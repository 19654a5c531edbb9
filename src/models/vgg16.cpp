#include "wsol/models/architectures.hpp"
#include "wsol/models/backbone.hpp"

namespace wsol {
namespace {

constexpr std::array block_widths{64, 128, 256, 512, 512};
constexpr std::array block_depths{2, 2, 3, 3, 3};

/// The pool after `block`, counted from 1, if there is one.
Layer pool_after(int block, const BackboneOptions& options) {
  if (options.ability == ability::two_stages) return block < 5 ? max_pool(2, 2, 0) : nullptr;
  const bool halves = block < 4 || (block == 4 && !options.large_feature_map);
  if (options.attachment == Attachment::own_heads) return max_pool(3, halves ? 2 : 1, 1);
  if (!halves) return nullptr;
  return options.attachment == Attachment::side_outputs && block == 4 ? max_pool(3, 2, 1) : max_pool(2, 2, 0);
}

void append_blocks(Backbone& backbone, const Scope& root, const BackboneOptions& options) {
  // A convolution is named by its place in the reference's list of modules, in which ReLUs, pools and attention layers
  // count. torchvision's list always has every pool and nothing else.
  int index = 0;
  int pretrained_index = 0;
  std::int64_t channels = 3;
  const auto mark_attention = [&](Tap tap) {
    backbone.mark(tap, channels);
    if (options.attachment == Attachment::attention_layers) ++index;
  };
  for (int block = 1; block <= 5; ++block, ++pretrained_index) {
    for (int depth = 0; depth < block_depths[block - 1]; ++depth, index += 2, pretrained_index += 2) {
      auto scope = root / "features" / index;
      if (options.attachment == Attachment::side_outputs && block >= 4) {
        scope = backbone.head_scope / (block == 4 ? "SPG_A_1" : "SPG_A_2") / (2 * depth);
      }
      scope = scope.pretrained_as("features." + std::to_string(pretrained_index));
      backbone.append(conv_relu(scope, {channels, block_widths[block - 1]}));
      channels = block_widths[block - 1];
    }
    backbone.mark("block" + std::to_string(block), channels);
    if (block == 4 && options.ability == ability::two_stages) backbone.mark("middle", channels);
    if (block >= 4) mark_attention(block == 4 ? Tap::attention_2 : Tap::attention_3);
    if (auto pool = pool_after(block, options)) {
      backbone.append(std::move(pool));
      ++index;
    }
    if (block == 3) mark_attention(Tap::attention_1);
    if (block >= 4) backbone.mark(block == 4 ? Tap::side_1 : Tap::side_2, channels);
  }
}

}  // namespace

Backbone make_vgg16(const Scope& root, const BackboneOptions& options) {
  const bool has_conv6 =
      options.attachment == Attachment::classifier || options.attachment == Attachment::attention_layers;
  auto trunk = root;
  if (has_conv6) trunk.kernel_init = KernelInit::he_normal;
  const auto head = trunk.with_role(Role::classifier);

  Backbone backbone;
  backbone.head_scope = head;
  append_blocks(backbone, trunk, options);
  if (options.ability == ability::two_stages) {
    backbone.head_scope.kernel_init = KernelInit::narrow_normal;
  } else if (has_conv6) {
    backbone.append(conv_relu(head / "conv6", {512, 1024}));
  } else if (options.attachment == Attachment::own_heads) {
    backbone.append(average_pool());
  } else {
    backbone.append(conv_relu(head / "SPG_A_3" / 0, {512, 512}));
    backbone.append(conv_relu(head / "SPG_A_3" / 2, {512, 512}));
  }
  backbone.mark(Tap::features, has_conv6 ? 1024 : 512);
  backbone.make_classifier = [=](std::int64_t classes) {
    return has_conv6 ? Classifier::linear(head / "fc", 1024, classes)
                     : Classifier::convolution(head / "SPG_A_4", 512, classes);
  };
  return backbone;
}

}  // namespace wsol
