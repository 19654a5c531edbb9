#pragma once

#include <cstdint>
#include <vector>

#include "wsol/images/image.hpp"
#include "wsol/images/mirror.hpp"

namespace wsol {

/// For each output position on one axis, the weights of a run of input positions, in fixed point.
struct AxisFilter {
  static constexpr int precision_bits = 22;
  int stride = 0;  ///< From one position's weights to the next's.
  std::vector<int> starts;
  std::vector<int> counts;
  std::vector<std::int32_t> weights;
};

/// Filters the rows, rounds to bytes, then filters the columns, and writes RGB.
void resample(const Image& image, const AxisFilter& across, const AxisFilter& down, std::uint8_t* rgb);

}  // namespace wsol
