#pragma once

#include <map>
#include <string>
#include <variant>

namespace wsol {

class Flags;

/// All that decides a network's form, besides its classes.
struct ModelConfig {
  /// With every method's flags at their defaults.
  ModelConfig();
  void add_flags(Flags& flags);
  double method_value(const std::string& flag) const;

  std::string architecture = "resnet50";
  std::string wsol_method = "cam";
  bool large_feature_map = false;
  int crop_size = 224;
  std::map<std::string, std::variant<int, double>> method_values;
};

}  // namespace wsol
