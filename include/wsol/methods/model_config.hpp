#pragma once

#include <map>
#include <string>

#include "wsol/methods/registry.hpp"

namespace wsol {

class Flags;

/// All that decides a network's form, besides its classes.
struct ModelConfig {
  /// With every method's flags at their defaults.
  ModelConfig();
  void add_flags(Flags& flags);
  double method_value(const std::string& flag) const;
  /// Throws an InputError if the method, the backbone and the size do not go together, naming those that do.
  void check() const;

  std::string architecture = "resnet50";
  std::string wsol_method = "cam";
  bool large_feature_map = false;
  int crop_size = 224;
  double stochastic_depth = 0;
  bool freeze_backbone = false;
  std::map<std::string, MethodValue> method_values;
  std::string method_checksum;  ///< MethodFile::checksum.
};

/// Throws an InputError that names `flag` unless the backbone takes inputs of this side.
void check_input_side(const std::string& architecture, const char* flag, int side);

}  // namespace wsol
