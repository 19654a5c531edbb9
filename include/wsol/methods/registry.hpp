#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "wsol/core/settings.hpp"

namespace wsol {

class Method;
class MethodSetup;

using MethodValue = std::variant<int, double, bool, std::string>;

/// A value that a method adds to the command line.
struct MethodFlag {
  std::string name;
  double default_value;
  std::string help;
  double lowest = 0;
  double highest = 1;
  bool is_whole = false;
  std::optional<MethodValue> other_default;  ///< For one that is not a number.
};

/// Where a method that is written in Python came from.
struct MethodFile {
  std::filesystem::path path;
  std::string text;
  std::string checksum;     ///< Of the text, and of the files beside it that it imports.
  Settings space;           ///< Its lines of the protocol's search space.
  bool may_differ = false;  ///< From the file that a checkpoint was trained with.
};

struct MethodInfo {
  std::string name;
  std::function<std::unique_ptr<Method>(const MethodSetup&)> make;
  std::vector<MethodFlag> flags;
  /// Whether it trains on val's boxes or masks, and not on the training split's labels.
  bool trains_on_truth = false;
  std::string needs;               ///< The ability that its backbone must have (architectures.hpp), if any.
  std::optional<MethodFile> file;  ///< If it has one, its network is its own, and --architecture only names it.
  /// It has no parameters and no use for a learning rate: its `loss` adds to buffers, and one epoch fits it.
  bool is_fitted = false;
  bool can_share_trunk = false;  ///< Whether it has Method::frozen_features.
  /// Whether its loss takes Inputs::labels of several classes an image.
  bool takes_several_labels = false;
};

inline MethodInfo taking_several_labels(MethodInfo method) {
  method.takes_several_labels = true;
  return method;
}

/// The choices of --wsol_method. A program may add to them before it reads flags.
std::vector<MethodInfo>& methods();

/// The method of --method_file, or null.
const MethodInfo* method_from_file();

const MethodInfo& find_method(const std::string& name);

}  // namespace wsol
