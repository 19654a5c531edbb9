#include "sample_maps.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "wsol/metrics/normalize.hpp"

namespace wsol::test {
namespace {

int between(RandomStream& random, int lowest, int highest) {
  return lowest + static_cast<int>(random.below(highest - lowest + 1));
}

void draw(RandomStream& random, Pattern pattern, int level, cv::Mat& canvas) {
  const auto point = [&] { return cv::Point{between(random, -10, 233), between(random, -10, 233)}; };
  const auto corner = point();
  const cv::Size size{between(random, 1, 60), between(random, 1, 60)};
  const int connectivity = random.chance(0.5) ? cv::LINE_4 : cv::LINE_8;
  const auto patch = cv::Rect(corner, size / 2) & cv::Rect(0, 0, map_side, map_side);
  const auto fill = [&](const auto& is_set) {
    for (int y = patch.y; y < patch.br().y; ++y) {
      for (int x = patch.x; x < patch.br().x; ++x) {
        if (is_set(x, y)) canvas.at<std::uint8_t>(y, x) = level;
      }
    }
  };
  switch (pattern) {
    case Pattern::rings:
      return cv::ellipse(canvas, corner, size, size.area(), 0, 360, level, between(random, 1, 3), connectivity);
    case Pattern::checkerboards:
      return fill([cell = between(random, 1, 3)](int x, int y) { return ((x / cell) + (y / cell)) % 2 == 0; });
    case Pattern::thin_lines:
      return cv::line(canvas, corner, point(), level, 1, connectivity);
    case Pattern::borders: {
      const auto near_edge = [&] { return random.chance(0.5) ? between(random, -1, 3) : between(random, 220, 224); };
      return cv::rectangle(canvas, cv::Point{near_edge(), near_edge()},
                           random.chance(0.5) ? corner : cv::Point{near_edge(), near_edge()}, level);
    }
    case Pattern::speckles:
      return fill([&, density = random.uniform()](int /*x*/, int /*y*/) { return random.chance(density); });
    case Pattern::twins:  // Few areas, so that the largest is often shared.
      return cv::rectangle(canvas, cv::Rect(corner, cv::Size(1 + (size.width % 4), 1 + (size.height % 4))), level);
    default:
      return cv::rectangle(canvas, cv::Rect(corner, size * 2), level, cv::FILLED);
  }
}

}  // namespace

ScoreMap smooth_map(RandomStream& random, int side) {
  std::vector<double> raw(side * side);
  std::ranges::generate(raw, [&] { return random.uniform(); });
  ScoreMap map;
  normalize_map(raw, side, side, Normalization::minmax, map);
  return map;
}

ScoreMap pattern_map(RandomStream& random, Pattern pattern) {
  const int levels = between(random, 1, 6);
  if (pattern == Pattern::blobs) {
    auto map = smooth_map(random, between(random, 2, 30));
    for (auto& score : map) score = std::round(score * levels) / levels;
    return map;
  }
  cv::Mat canvas(map_side, map_side, CV_8U, cv::Scalar(random.chance(0.3) ? between(random, 0, levels) : 0));
  for (int shapes = between(random, 1, 20); shapes > 0; --shapes)
    draw(random, pattern, between(random, 0, levels), canvas);
  const double step = random.chance(0.2) ? 1.0 / levels : 1.01 / 255;
  ScoreMap map(map_pixels);
  std::transform(canvas.datastart, canvas.dataend, map.begin(), [&](int level) { return std::min(level * step, 1.0); });
  return map;
}

std::vector<Box> random_boxes(RandomStream& random) {
  std::vector<Box> boxes(between(random, 1, 3));
  for (auto& box : boxes) {
    box.x0 = std::max(0, between(random, -20, 150));
    box.y0 = std::max(0, between(random, -20, 150));
    box.x1 = between(random, box.x0, map_side);  // A scaled box can end one beyond the map.
    box.y1 = between(random, box.y0, map_side);
  }
  return boxes;
}

ScoreMap box_map(const Box& box, double inside, double outside) {
  ScoreMap map(map_pixels, outside);
  for (int y = box.y0; y <= box.y1; ++y) std::fill_n(&map[(y * map_side) + box.x0], box.x1 - box.x0 + 1, inside);
  return map;
}

}  // namespace wsol::test
