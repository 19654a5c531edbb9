#pragma once

#include "standings.hpp"

namespace wsol {

/// Trials that one group of ranks trains together. They have the same inputs.
using Bundle = std::vector<Standings::Task>;

/// Puts together the tasks that can share work. Those with one training stay together, up to a limit. Those that only
/// share a frozen trunk are spread out until each of the `groups` has a bundle, since an idle group saves no time.
std::vector<Bundle> bundle_tasks(const SweepPlan& plan, const std::vector<Standings::Task>& tasks, int groups);

}  // namespace wsol
