#pragma once

#include "support/support.hpp"

/// Each of these works in a child process, as a command would. The test's own process must start no thread.
namespace wsol::test {

/// Runs `work` in `folder`, and gives the status and output with which a program would end.
Outcome in_child(const fs::path& folder, const std::function<Status()>& work);

/// `line` is "train", "sweep" or "evaluate", and its flags. With `is_stopped` a stop signal has already arrived.
Outcome wsol_dist(const fs::path& folder, const std::string& line, bool is_stopped = false);

/// As `wsol_data pack` with these data flags, for one split.
Outcome pack(const fs::path& folder, const std::string& flags, const std::string& split, int side);

}  // namespace wsol::test
