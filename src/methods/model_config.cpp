#include "wsol/methods/model_config.hpp"

#include "wsol/core/flags.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/models/architectures.hpp"

namespace wsol {

ModelConfig::ModelConfig() {
  for (const auto& method : methods()) {
    for (const auto& flag : method.flags) {
      method_values[flag.name] = flag.default_value;
      if (flag.is_whole) method_values[flag.name] = static_cast<int>(flag.default_value);
    }
  }
}

void ModelConfig::add_flags(Flags& flags) {
  std::vector<std::string> method_names;
  for (const auto& method : methods()) method_names.push_back(method.name);
  flags.section("Network");
  flags.add("architecture", &architecture, "the backbone").choices(architecture_names());
  flags.add("wsol_method", &wsol_method, "the method").choices(method_names);
  flags.add("large_feature_map", &large_feature_map, "28x28 maps in place of 14x14").default_text("preset");
  flags.add("crop_size", &crop_size, "the side of the network's input").range(64, 2048);

  flags.section("Methods");
  for (const auto& method : methods()) {
    for (const auto& flag : method.flags) {
      const auto target = std::visit([](auto& value) { return Flag::Target(&value); }, method_values.at(flag.name));
      flags.add(flag.name, target, flag.help).range(flag.lowest, flag.highest);
    }
  }
}

double ModelConfig::method_value(const std::string& flag) const {
  return std::visit([](auto value) { return static_cast<double>(value); }, method_values.at(flag));
}

}  // namespace wsol
