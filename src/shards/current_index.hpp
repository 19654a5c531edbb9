#pragma once

#include "pack.hpp"

namespace wsol {

/// An index that agrees with the sources and serves images of `side`, or truth alone if that is 0. If there is none,
/// the split is packed first. Collective.
ComparedIndex find_or_pack(const SplitLocation& location, int side, Depth depth, const Communicator& group);

}  // namespace wsol
