#pragma once

#include "wsol/methods/method.hpp"

namespace wsol {

/// MethodInfo::make for the method that python/bridge.py has loaded. The network adopts the module's tensors.
std::unique_ptr<Method> make_python_method(const MethodSetup& setup);

}  // namespace wsol
