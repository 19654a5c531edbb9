#pragma once

#include "wsol/images/draw.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

/// As sharp as the shards or the image's file allow. `side` is the one that the split was opened with.
Picture read_picture(const Split& split, std::int64_t image, int side, int longer_side = picture_side);

/// By label, for a reader: the class's name; or else that of the folder which its images have to themselves, as in CUB;
/// or else its number.
std::vector<std::string> class_names_to_show(const Split& split);

/// The image's true boxes or mask, whichever the split has.
void draw_truth(Picture& picture, const Split& split, std::int64_t image);

}  // namespace wsol
