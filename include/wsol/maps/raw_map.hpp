#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "wsol/core/error.hpp"
#include "wsol/metrics/normalize.hpp"

namespace wsol {

/// A stored map of any size and range, row by row.
struct RawMap {
  static constexpr std::size_t longest_side = longest_map_side;

  int height = 0;
  int width = 0;
  std::vector<double> values;
  int significant_bits = std::numeric_limits<double>::digits;  ///< Of the floats in which it was stored.

  /// Takes the height and width from an array's shape, without allocating. Errors name `origin`.
  void set_shape(const std::vector<std::size_t>& shape, const std::string& origin) {
    auto sides = shape;
    std::erase(sides, 1);
    if (sides.size() != 2 || std::ranges::min(sides) == 0) {
      throw InputError("{} has shape ({}); expected one map: two axes longer than 1, such as (224, 224) or (1, 14, 14)",
                       origin, fmt::join(shape, ", "));
    }
    if (std::ranges::max(sides) > longest_side) {
      throw InputError("{} is {}; a map may have at most {} pixels a side", origin, fmt::join(sides, "x"),
                       longest_side);
    }
    height = static_cast<int>(sides[0]);
    width = static_cast<int>(sides[1]);
  }

  std::size_t pixels() const { return static_cast<std::size_t>(height) * width; }
};

struct ClassMap : RawMap {
  int label = 0;
};
/// Those of one image. In seed mIoU the earlier wins a tie.
using ClassMaps = std::vector<ClassMap>;

}  // namespace wsol
