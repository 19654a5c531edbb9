#pragma once

#include <optional>
#include <string>
#include <vector>

namespace wsol {

/// `visible[r]` identifies the GPUs that the node's rank r can see. Gives each rank, in order, the index in its own
/// list of the first GPU that no earlier rank took, or nothing if none is left. This is right whether the scheduler
/// shows a rank all of the node's GPUs, some, or only its own.
std::vector<std::optional<int>> assign_gpus(const std::vector<std::vector<std::string>>& visible);

}  // namespace wsol
