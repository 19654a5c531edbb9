#pragma once

#include <string>

#include "wsol/core/files.hpp"

namespace wsol {

/// Where a run or a sweep stands and how long it has left, in a few lines without a final newline. It only reads, so it
/// may be called on any node while the job runs. Any other folder is an InputError.
std::string describe_status(const fs::path& folder);

}  // namespace wsol
