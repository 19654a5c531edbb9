#pragma once

#include <cstdint>
#include <vector>

namespace wsol {

/// Score maps, true boxes and masks are compared on a grid of this many pixels a side.
inline constexpr int map_side = 224;
inline constexpr int map_pixels = map_side * map_side;

/// Both corners are inside the box.
struct Box {
  int x0 = 0;
  int y0 = 0;
  int x1 = 0;
  int y1 = 0;

  bool operator==(const Box&) const = default;
};

/// `map_pixels` scores in [0, 1], row by row.
using ScoreMap = std::vector<double>;

/// `map_pixels` of the three values below, row by row.
using TruthMask = std::vector<std::uint8_t>;
inline constexpr std::uint8_t mask_background = 0;
inline constexpr std::uint8_t mask_foreground = 1;
inline constexpr std::uint8_t mask_ignored = 255;

}  // namespace wsol
