#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "wsol/metrics/types.hpp"

namespace wsol {

/// The outer border of an 8-connected component, as cv::findContours follows it through the centres of pixels.
struct Border {
  int double_area = 0;  ///< Twice cv::contourArea.
  Box bounds;
};

/// Follows the border of the pixels at or above `level`, from `first`, which is at (`first_x`, `first_y`) and has no
/// such pixel to its left or in the row above. Rows are `down` apart, and lower levels surround the image.
inline Border follow_border(const std::uint8_t* first, int first_x, int first_y, int down, int level) {
  // Clockwise from the east.
  static constexpr std::array<int, 8> step_x = {1, 1, 0, -1, -1, -1, 0, 1};
  static constexpr std::array<int, 8> step_y = {0, 1, 1, 1, 0, -1, -1, -1};
  const std::array<int, 8> step = {1, down + 1, down, down - 1, -1, -down - 1, -down, -down + 1};
  Border border{0, {first_x, first_y, first_x, first_y}};
  int first_direction = 0;
  while (first_direction < 4 && first[step[first_direction]] < level) ++first_direction;
  if (first_direction == 4) return border;

  const auto* pixel = first;
  int x = first_x;
  int y = first_y;
  int direction = first_direction;
  auto& seen = border.bounds;
  std::int64_t double_area = 0;
  do {
    double_area += (x * step_y[direction]) - (y * step_x[direction]);
    x += step_x[direction];
    y += step_y[direction];
    pixel += step[direction];
    seen = {std::min(seen.x0, x), std::min(seen.y0, y), std::max(seen.x1, x), std::max(seen.y1, y)};
    direction = ((direction & 6) + 7) & 7;  // The first neighbour that the last search did not find off.
    while (pixel[step[direction]] < level) direction = (direction + 1) & 7;
  } while (pixel != first || direction != first_direction);
  border.double_area = static_cast<int>(double_area);
  return border;
}

}  // namespace wsol
