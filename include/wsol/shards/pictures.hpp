#pragma once

#include "wsol/images/draw.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

/// Needs a split opened with side `map_side`.
Picture read_picture(const Split& split, std::int64_t image);

/// The image's true boxes or mask, whichever the split has.
void draw_truth(Picture& picture, const Split& split, std::int64_t image);

}  // namespace wsol
