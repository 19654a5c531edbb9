#pragma once

#include <array>
#include <cstdint>

#include "wsol/metrics/types.hpp"

namespace wsol {

/// A quantised map, arranged so that both of OpenCV's connectivities become questions about single lines.
///
/// Odd line 2y + 1 is the map's row y. Even line 2y is the maximum of rows y - 1 and y. At any cut, pixels of two
/// adjacent rows are 8-connected within them exactly when they lie in one run of that maximum. So:
/// - the foreground's components are runs of the even lines, joined wherever the odd line between two of them is on;
/// - the background's (4-connected) are runs of the odd lines, joined wherever the even line between them is off.
/// Within a run of the joining line one pixel joins all that the others do, so only its extremes need be visited.
struct Relief {
  static constexpr int line_count = (2 * map_side) + 1;
  static constexpr int stride = 256;  ///< Zeros fill each line beyond the map, and two lines before and after it.

  std::uint8_t* line(int index) { return &levels[(index + 2) * stride]; }
  const std::uint8_t* line(int index) const { return &levels[(index + 2) * stride]; }

  /// The columns at which a line turns: 0, 0, peak, valley, peak, ..., peak, 223, 223. The line is monotone between
  /// two of them, so the inner 0 and 223 count as valleys.
  struct Turns {
    int count;
    std::array<std::uint8_t, stride - sizeof(int)> columns;
  };

  alignas(64) std::array<std::uint8_t, (line_count + 4) * stride> levels{};
  std::array<Turns, line_count> turns;
  int peak = 0;
};

/// Holes are the components of 255 - level, which is the level XOR this.
enum class Side : std::uint8_t { foreground = 0, background = 255 };

/// The highest level of a set of pixels in each row and each column, with zeros around both.
struct alignas(64) Profile {
  static constexpr int first_row = 16;
  static constexpr int first_column = 256;
  std::array<std::uint8_t, 512> highest{};
};

/// The columns of a line from one valley to the next, and the basin that they belong to.
struct Segment {
  std::uint16_t line;
  std::uint16_t basin;
  std::uint8_t first;
  std::uint8_t last;
};

/// The first and last columns and rows of a component's pixels.
struct Extent {
  std::uint8_t left;
  std::uint8_t top;
  std::uint8_t right;
  std::uint8_t bottom;
};

/// The box that the benchmark makes of a component's contour. A hole's contour runs around its outside.
inline Box contour_box(Extent extent, Side side) {
  const int margin = side == Side::background ? 1 : 0;
  const auto clipped = [](int coordinate) { return coordinate < map_side ? coordinate : map_side - 1; };
  return {extent.left - margin, extent.top - margin, clipped(extent.right + 1 + margin),
          clipped(extent.bottom + 1 + margin)};
}

}  // namespace wsol
