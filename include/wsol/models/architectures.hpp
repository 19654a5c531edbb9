#pragma once

// What is known of each backbone without building it. It is all in this header, so that programs without LibTorch have
// it.

#include <algorithm>
#include <string>
#include <vector>

namespace wsol {

/// What a backbone offers beyond features and a classifier. Methods and extractors name the one that they need. The
/// list is open: an ability is a phrase that completes "a backbone with ...".
namespace ability {
inline constexpr const char* benchmark_taps = "the benchmark's attention and side taps";
/// On request, a layer named `middle` at 1/8 of the input's side, from which the rest of the trunk leads to 1/16.
inline constexpr const char* two_stages = "a trunk in two stages";
/// Backbone::transformer.
inline constexpr const char* tokens = "tokens and attention";
}  // namespace ability

struct ArchitectureInfo {
  std::string name;
  std::string weights;              ///< The Hugging Face repository of its default weights, if it has any.
  std::vector<std::string> layers;  ///< Those that extractors can read, in order. The last is their default.
  std::vector<std::string> abilities;
  int patch_size = 1;  ///< The input's side must be a multiple of this.

  /// Every backbone has the empty ability.
  bool has(const std::string& needed) const { return needed.empty() || std::ranges::count(abilities, needed) > 0; }
};

inline const std::vector<ArchitectureInfo>& architectures() {
  static const auto all = [] {
    using Names = std::vector<std::string>;
    const Names convolutional{ability::benchmark_taps, ability::two_stages};
    const Names resnet_layers{"layer1", "layer2", "layer3", "layer4"};
    const Names vgg_layers{"block1", "block2", "block3", "block4", "block5"};
    const Names inception_layers{"Mixed_5d", "Mixed_6a", "Mixed_6b", "Mixed_6c", "Mixed_6d", "Mixed_6e"};
    // A block's own output is of no use at the end, where only the class token has a gradient.
    const auto block_layers = [](int depth) {
      Names names(depth);
      for (int block = 0; block < depth; ++block) names[block] = "blocks." + std::to_string(block) + ".norm1";
      return names;
    };
    return std::vector<ArchitectureInfo>{
#define WSOL_ARCHITECTURE(factory, ...) {__VA_ARGS__},
#include "wsol/models/architectures.def"
#undef WSOL_ARCHITECTURE
    };
  }();
  return all;
}

/// Those that have the ability.
inline std::vector<std::string> architecture_names(const std::string& needed = "") {
  std::vector<std::string> names;
  for (const auto& architecture : architectures()) {
    if (architecture.has(needed)) names.push_back(architecture.name);
  }
  return names;
}

/// What stands for the backbone of a method that builds its own network, unless the user names one.
inline constexpr const char* own_network = "own";

/// `name` is one of architecture_names(), or own_network.
inline const ArchitectureInfo& find_architecture(const std::string& name) {
  static const ArchitectureInfo own{own_network};
  if (name == own_network) return own;
  return architectures().at(std::ranges::find(architectures(), name, &ArchitectureInfo::name) -
                            architectures().begin());
}

}  // namespace wsol
