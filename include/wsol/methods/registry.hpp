#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace wsol {

class Method;
class MethodSetup;

/// A number that a method adds to the command line.
struct MethodFlag {
  std::string name;
  double default_value;
  std::string help;
  double lowest = 0;
  double highest = 1;
  bool is_whole = false;
};

struct MethodInfo {
  std::string name;
  std::function<std::unique_ptr<Method>(const MethodSetup&)> make;
  std::vector<MethodFlag> flags;
  /// Whether it trains on val's boxes or masks, and not on the training split's labels.
  bool trains_on_truth = false;
  std::string needs;  ///< The ability that its backbone must have (architectures.hpp), if any.
};

/// The choices of --wsol_method. A program may add to them before it reads flags.
std::vector<MethodInfo>& methods();

const MethodInfo& find_method(const std::string& name);

}  // namespace wsol
