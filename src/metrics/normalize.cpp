#include "wsol/metrics/normalize.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "vector_loops.hpp"

namespace wsol {
namespace {

/// Returns a view of `map`.
cv::Mat resize(std::span<const double> values, int height, int width, cv::InterpolationFlags filter, ScoreMap& map) {
  static std::once_flag once;
  std::call_once(once, [] { cv::setNumThreads(0); });  // The callers already have a thread on every core.
  CV_Assert(std::ssize(values) == static_cast<std::int64_t>(height) * width);
  map.resize(map_pixels);
  cv::Mat resized(map_side, map_side, CV_64F, map.data());
  cv::resize(cv::Mat(height, width, CV_64F, const_cast<double*>(values.data())), resized, resized.size(), 0, 0, filter);
  return resized;
}

}  // namespace

bool are_scores(std::span<const double> values) { return vector_loops::are_scores(values); }

bool normalize_map(std::span<const double> raw, int height, int width, Normalization normalization, ScoreMap& map) {
  const auto resized = resize(raw, height, width, cv::INTER_CUBIC, map);
  double lowest = 0;
  double highest = 0;
  cv::minMaxIdx(resized, &lowest, &highest);
  if (normalization == Normalization::max) lowest = 0;
  const double range = highest - lowest;
  const bool is_finite =
      std::isfinite(range) && std::ranges::all_of(raw, [](double value) { return std::isfinite(value); });
  // The filter's weights are floats, whose rounding would turn a constant map into a pattern.
  const bool is_constant = std::ranges::adjacent_find(raw, std::not_equal_to()) == raw.end();
  if (!is_finite || range <= 0 || (is_constant && normalization == Normalization::minmax)) {
    std::ranges::fill(map, 0);
  } else {
    double* scores = map.data();
    for (int i = 0; i < map_pixels; ++i) scores[i] = (scores[i] > lowest ? scores[i] - lowest : 0) / range;
  }
  return is_finite;
}

void resize_map(std::span<const double> scores, int height, int width, ScoreMap& map) {
  auto resized = resize(scores, height, width, cv::INTER_LINEAR, map);
  cv::min(resized, 1.0, resized);  // Rounded weights can sum to more than 1.
}

ScoreMap center_map() {
  const auto coordinate = [](int index) { return index == map_side - 1 ? 1 : (index * (2.0 / (map_side - 1))) - 1; };
  std::vector<double> gaussian;
  for (int y = 0; y < map_side; ++y) {
    for (int x = 0; x < map_side; ++x) {
      gaussian.push_back(std::exp(-((coordinate(x) * coordinate(x)) + (coordinate(y) * coordinate(y))) / 2));
    }
  }
  ScoreMap map;
  normalize_map(gaussian, map_side, map_side, Normalization::minmax, map);
  return map;
}

}  // namespace wsol
