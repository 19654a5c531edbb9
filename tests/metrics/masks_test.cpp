#include "wsol/metrics/masks.hpp"

#include <array>
#include <cmath>

#include "each_target.hpp"
#include "sample_maps.hpp"
#include "support/support.hpp"
#include "wsol/metrics/normalize.hpp"

namespace wsol::test {
namespace {

TEST(Masks, ScoresOnAndBesideEveryEdgeFallInTheRightBin) {
  on_each_instruction_set([] {
    for (const double interval : {0.001, 0.01, 0.0001, 0.0137, 0.3, 1.0 / 49, 1.0}) {
      const Rule rule{.has_masks = true, .interval = interval};
      std::vector<double> edges(rule.threshold_count());
      for (int index = 0; index < std::ssize(edges); ++index) edges[index] = index * interval;
      edges.insert(edges.end(), {1, 2, 3});
      ScoreMap map(map_pixels);
      TruthMask truth(map_pixels);
      Evidence expected(2 * bin_count(rule));
      RandomStream random(0, "edges");
      for (int i = 0; i < map_pixels; ++i) {
        const double edge = edges[(i / 4) % (edges.size() - 2)];
        map[i] = std::array{edge, std::nextafter(edge, 0), std::nextafter(edge, 1), random.uniform()}[i % 4];
        truth[i] = std::array{mask_foreground, mask_background, mask_ignored}[random.below(3)];
        const auto bin = std::ranges::upper_bound(edges, map[i]) - edges.begin() - 1;
        if (truth[i] != mask_ignored) ++expected[bin + (truth[i] == mask_background ? bin_count(rule) : 0)];
      }
      EXPECT_EQ(mask_evidence(map, truth, rule), expected) << interval;
    }
  });
  const auto evidence = mask_evidence(ScoreMap(map_pixels, 0.009), TruthMask(map_pixels, mask_foreground), {});
  EXPECT_EQ(evidence[8], map_pixels);
}

TEST(Masks, RefuseWhatIsNotAScoreMap) {
  for (const double value : {1.001, -1e9, std::nan("")}) {
    EXPECT_THROW(mask_evidence(box_map({5, 5, 5, 5}, value, 0), TruthMask(map_pixels), {}), Error);
  }
}

TEST(Masks, CurveOfAWorkedExample) {
  const std::vector<std::int64_t> foreground = {1, 0, 3, 0};
  const std::vector<std::int64_t> background = {9, 2, 1, 0};
  const PixelCurve curve(foreground, background);
  EXPECT_DOUBLE_EQ(*curve.pxap(), 100 * ((0.75 * 0.75) + (0.25 * 0.25)));
  EXPECT_DOUBLE_EQ(curve.iou(2), 3.0 / 5);
  EXPECT_DOUBLE_EQ(curve.iou(1), 3.0 / 7);
  EXPECT_EQ(PixelCurve(std::vector<std::int64_t>(4), background).pxap(), std::nullopt);
}

/// OpenCV's cubic kernel.
double cubic_weight(double distance) {
  const double d = std::abs(distance);
  if (d <= 1) return (((1.25 * d) - 2.25) * d * d) + 1;
  return d < 2 ? (((((-0.75 * d) + 3.75) * d) - 6) * d) + 3 : 0;
}

TEST(Normalize, ResizesCubicallyThenStretches) {
  constexpr int height = 3;
  constexpr int width = 5;
  const std::vector<double> raw = {-3, 1, 4, 1, -5, 9, 2, 6, -5, 3, 5, 8, -9, 7, 9};
  ScoreMap resized(map_pixels);
  for (int i = 0; i < map_pixels; ++i) {
    const int row = i / map_side;
    const double y = ((row + 0.5) * height / map_side) - 0.5;
    const double x = (((i % map_side) + 0.5) * width / map_side) - 0.5;
    for (int v = -2; v < height + 2; ++v) {
      for (int u = -2; u < width + 2; ++u) {
        resized[i] += cubic_weight(y - v) * cubic_weight(x - u) *
                      raw[(std::clamp(v, 0, height - 1) * width) + std::clamp(u, 0, width - 1)];
      }
    }
  }
  const auto [lowest, highest] = std::ranges::minmax(resized);
  ScoreMap minmax;
  ScoreMap max;
  EXPECT_TRUE(normalize_map(raw, height, width, Normalization::minmax, minmax));
  EXPECT_TRUE(normalize_map(raw, height, width, Normalization::max, max));
  for (int i = 0; i < map_pixels; ++i) {
    ASSERT_NEAR(minmax[i], (resized[i] - lowest) / (highest - lowest), 1e-5);
    ASSERT_NEAR(max[i], std::max(resized[i], 0.0) / highest, 1e-5);
  }
  EXPECT_EQ(std::ranges::min(minmax), 0);
  EXPECT_EQ(std::ranges::max(minmax), 1);
}

TEST(Normalize, DegenerateMapsBecomeZeros) {
  const auto zeros_and_finite = [](const std::vector<double>& raw, Normalization normalization) {
    ScoreMap map;
    const bool is_finite = normalize_map(raw, 2, 2, normalization, map);
    return std::pair(map == ScoreMap(map_pixels), is_finite);
  };
  EXPECT_EQ(zeros_and_finite({0.3, 0.3, 0.3, 0.3}, Normalization::minmax), std::pair(true, true));
  EXPECT_EQ(zeros_and_finite({-5, -6, -7, -6}, Normalization::max), std::pair(true, true));
  EXPECT_EQ(zeros_and_finite({0, 1, 2, std::nan("")}, Normalization::minmax), std::pair(true, false));
  EXPECT_EQ(zeros_and_finite({0, 1, 2, -HUGE_VAL}, Normalization::max), std::pair(true, false));
}

TEST(Normalize, BilinearResizeKeepsScores) {
  ScoreMap map;
  resize_map(std::vector<double>{0, 1}, 1, 2, map);
  EXPECT_EQ(map[55], 0);
  EXPECT_NEAR(map[111], 55.5 / 112, 1e-6);
  EXPECT_EQ(map[168], 1);
  resize_map(std::vector<double>(13 * 17, 1), 13, 17, map);
  EXPECT_TRUE(are_scores(map));
}

}  // namespace
}  // namespace wsol::test
