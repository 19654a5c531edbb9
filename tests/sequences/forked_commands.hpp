#pragma once

#include "support/support.hpp"
#include "trouble.hpp"

namespace wsol::test {

inline constexpr int refused_status = static_cast<int>(Status::bad_input);

/// Runs a line of `wsol_dist` or `wsol_data`, whose words have no spaces, in `folder` as one rank with one thread.
/// `meanwhile` is called while the command is paused, and may run others.
Outcome run_forked(const fs::path& folder, const std::string& line, Trouble trouble = {},
                   const std::function<void()>& meanwhile = {});

}  // namespace wsol::test
