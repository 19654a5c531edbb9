#pragma once

#include "comparison.hpp"

namespace wsol {

/// Tells sources that were deleted from a flag that names the wrong place. Throws an InputError if a source that the
/// comparison found gone is still where the index last saw it, unless its flag is at its default.
void refuse_mistaken_roots(const SplitLocation& location, const ShardIndex& index, const Comparison& comparison);

}  // namespace wsol
