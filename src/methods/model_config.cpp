#include "wsol/methods/model_config.hpp"

#include <fmt/ranges.h>

#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/models/architectures.hpp"

namespace wsol {

ModelConfig::ModelConfig() {
  for (const auto& method : methods()) {
    for (const auto& flag : method.flags) {
      method_values[flag.name] = flag.default_value;
      if (flag.is_whole) method_values[flag.name] = static_cast<int>(flag.default_value);
      if (flag.other_default) method_values[flag.name] = *flag.other_default;
    }
  }
}

void ModelConfig::add_flags(Flags& flags) {
  std::vector<std::string> method_names;
  for (const auto& method : methods()) method_names.push_back(method.name);
  auto backbones = architecture_names();
  if (method_from_file() != nullptr) backbones.emplace_back(own_network);
  flags.section("Network");
  flags.add("architecture", &architecture, "the backbone").choices(backbones);
  flags.add("wsol_method", &wsol_method, "the method").choices(method_names);
  flags.add("large_feature_map", &large_feature_map, "28x28 maps in place of 14x14; not for transformers or bas")
      .default_text("preset");
  flags.add("crop_size", &crop_size, "the side of the network's input").range(64, 2048);
  flags
      .add("stochastic_depth", &stochastic_depth, "the rate at which a transformer's last block is skipped in training")
      .range(0, 0.99)
      .default_text("preset, or 0");
  flags.add("freeze_backbone", &freeze_backbone, "train only the layers that are added to the trunk");

  flags.section("Methods");
  if (method_from_file() != nullptr) {
    flags.add("method_checksum", &method_checksum, "set from --method_file, by which runs know it").only_if([this] {
      return find_method(wsol_method).file.has_value();
    });
  }
  for (const auto& method : methods()) {
    for (const auto& flag : method.flags) {
      const auto target = std::visit([](auto& value) { return Flag::Target(&value); }, method_values.at(flag.name));
      flags.add(flag.name, target, flag.help).range(flag.lowest, flag.highest).only_if([this, owner = method.name] {
        return wsol_method == owner;
      });
    }
  }
}

void ModelConfig::check() const {
  const auto& backbone = find_architecture(architecture);
  const auto& needed = find_method(wsol_method).needs;
  if (!backbone.has(needed)) {
    std::vector<std::string> suitable;
    for (const auto& method : methods()) {
      if (backbone.has(method.needs)) suitable.push_back(method.name);
    }
    throw InputError("{0} needs a backbone with {1}, which {2} is not. {0} works with: {3}. {2} works with: {4}",
                     wsol_method, needed, architecture, fmt::join(architecture_names(needed), ", "),
                     fmt::join(suitable, ", "));
  }
  if (find_method(wsol_method).file && (large_feature_map || freeze_backbone || stochastic_depth > 0)) {
    throw InputError(
        "--large_feature_map, --freeze_backbone and --stochastic_depth do not reach the network of a method file; make "
        "them its settings");
  }
  if (stochastic_depth > 0 && !backbone.has(ability::tokens)) {
    throw InputError("--stochastic_depth works with: {}", fmt::join(architecture_names(ability::tokens), ", "));
  }
  check_input_side(architecture, "crop_size", crop_size);
  if (needed == ability::two_stages && crop_size % 16 != 0) {
    throw InputError("{} needs a --crop_size that is a multiple of 16, and it is {}", wsol_method, crop_size);
  }
}

void check_input_side(const std::string& architecture, const char* flag, int side) {
  const int patch = find_architecture(architecture).patch_size;
  if (side % patch == 0) return;
  const int below = side - (side % patch);
  throw InputError("{} has patches of {} pixels, which do not divide --{} {}; use {} or {}", architecture, patch, flag,
                   side, below, below + patch);
}

double ModelConfig::method_value(const std::string& flag) const {
  const auto& value = method_values.at(flag);
  return std::holds_alternative<int>(value) ? std::get<int>(value) : std::get<double>(value);
}

}  // namespace wsol
