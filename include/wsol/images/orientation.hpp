#pragma once

#include <filesystem>
#include <string_view>

#include "wsol/images/image.hpp"

namespace wsol {

/// The EXIF orientation of a JPEG, PNG or WebP, from 1 to 8, which viewers and annotation tools apply and decode_image
/// does not. It is 1 for an upright image and for any other format. The last two may have it at the file's end.
int ignored_orientation(std::string_view bytes);

/// Whether the upright image's width is the stored one's height.
constexpr bool swaps_sides(int orientation) { return orientation >= 5; }
/// To turn a stored image upright, these two are done first, and then the sides are swapped.
constexpr bool mirrors_columns(int orientation) { return orientation == 2 || orientation == 3 || orientation >= 7; }
constexpr bool mirrors_rows(int orientation) {
  return orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
}

/// The image as a viewer shows it. Throws as decode_image.
Image read_upright(const std::filesystem::path& file);

}  // namespace wsol
