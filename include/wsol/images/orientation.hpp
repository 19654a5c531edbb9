#pragma once

#include <string_view>

namespace wsol {

/// The EXIF orientation of a JPEG, PNG or WebP, from 1 to 8, which viewers and annotation tools apply and decode_image
/// does not. It is 1 for an upright image and for any other format. The last two may have it at the file's end.
int ignored_orientation(std::string_view bytes);

/// Whether the upright image's width is the stored one's height.
constexpr bool swaps_sides(int orientation) { return orientation >= 5; }

}  // namespace wsol
