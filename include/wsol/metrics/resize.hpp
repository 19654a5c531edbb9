#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace wsol {

struct GridSize {
  int height = 0;
  int width = 0;

  std::int64_t pixels() const { return static_cast<std::int64_t>(height) * width; }
  bool operator==(const GridSize&) const = default;
};

enum class Filter { linear, cubic };

struct ValueRange {
  double lowest;
  double highest;
};

/// Gives what cv::resize makes of doubles: with INTER_CUBIC to the last bit, and with INTER_LINEAR, whose last bits
/// depend on OpenCV's build and the processor, to within rounding. Values go row by row.
/// Returns the range of those written, which means nothing if one is a NaN.
ValueRange resize_values(std::span<const double> values, GridSize from, Filter filter, GridSize to,
                         std::span<double> resized);

/// Copies floats into as many doubles.
void widen_values(std::span<const float> values, std::span<double> widened);

/// For each of `to` rows or columns, which of `from` cv::resize takes with INTER_NEAREST.
std::vector<int> nearest_sources(int from, int to);

}  // namespace wsol
