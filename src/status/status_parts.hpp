#pragma once

#include <string>
#include <vector>

#include "wsol/core/files.hpp"

namespace wsol::status {

/// The first line is the state, such as "finished", and the others are details.
using Lines = std::vector<std::string>;

Lines of_run(const fs::path& folder);
Lines of_repeats(const fs::path& folder);
Lines of_sweep(const fs::path& folder);

}  // namespace wsol::status
