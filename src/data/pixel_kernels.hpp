#pragma once

#include <cstdint>
#include <vector>

#include "wsol/data/image.hpp"

namespace wsol {

/// For each output position on one axis, the weights of a run of input positions, in fixed point.
struct Filter {
  static constexpr int precision_bits = 22;
  int stride = 0;  ///< From one position's weights to the next's.
  std::vector<int> starts;
  std::vector<int> counts;
  std::vector<std::int32_t> weights;
};

/// Filters the rows, rounds to bytes, then filters the columns, and writes RGB.
void resample(const Image& image, const Filter& across, const Filter& down, std::uint8_t* rgb);

/// Copies `count` RGB pixels in reverse order.
void mirror_pixels(const std::uint8_t* from, int count, std::uint8_t* to);

}  // namespace wsol
