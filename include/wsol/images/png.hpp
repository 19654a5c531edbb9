#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "wsol/core/image_size.hpp"

namespace wsol {

/// A PNG's numbers at their full depth, without alpha.
struct PngSamples {
  ImageSize size;
  int channels = 1;                   ///< 1 for grey, 3 for RGB.
  int white = 255;                    ///< Or 65535. Fewer than 8 bits are scaled to 8.
  std::vector<std::uint16_t> values;  ///< Row by row, with a pixel's channels together.
};

/// What the pixels of a palette image give.
enum class Palette { colours, indices };

/// Bytes that are not a whole PNG within the limits are an InputError naming `origin`.
PngSamples decode_png(std::string_view bytes, std::string_view origin, Palette palette = Palette::colours);

}  // namespace wsol
