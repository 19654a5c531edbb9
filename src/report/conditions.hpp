#pragma once

#include <string>
#include <vector>

#include "entries.hpp"

namespace wsol::report {

/// For each method that was written in Python, notes on where it had other data, epochs, input sizes or search than the
/// built-in methods beside it, any of which can outweigh a method.
std::vector<std::string> unequal_conditions(const std::vector<Entry>& entries);

}  // namespace wsol::report
