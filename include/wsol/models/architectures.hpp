#pragma once

#include <string>
#include <vector>

namespace wsol {

std::vector<std::string> architecture_names();

}  // namespace wsol
