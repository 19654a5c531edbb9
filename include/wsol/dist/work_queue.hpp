#pragma once

#include <cstdint>
#include <functional>

#include "wsol/dist/communicator.hpp"

namespace wsol {

/// Shares out `count` tasks among the teams into which `world` is split: each team takes the next as soon as it is
/// free, and all its ranks call `work` with that index. A team stops taking tasks when `work` returns false. Returns
/// when all teams are done. Collective over `world`.
void share_out(std::int64_t count, const Communicator& world, const Communicator& team,
               const std::function<bool(std::int64_t index)>& work);

}  // namespace wsol
