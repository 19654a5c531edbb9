#include "src/predict/regions.hpp"

#include "support/support.hpp"
#include "wsol/metrics/boxes.hpp"

namespace wsol::prediction {
namespace {

void paint(ScoreMap& map, const Box& box, double score) {
  for (int y = box.y0; y < box.y1; ++y) std::fill(&map[(y * map_side) + box.x0], &map[(y * map_side) + box.x1], score);
}

/// A terraced hill, a cliff with a hole, and a speck.
ScoreMap landscape() {
  ScoreMap map(map_pixels);
  paint(map, {10, 10, 110, 110}, 0.4);
  paint(map, {20, 20, 100, 100}, 0.6);
  paint(map, {40, 40, 80, 80}, 1);
  paint(map, {150, 120, 200, 200}, 0.9);
  paint(map, {160, 130, 170, 140}, 0);
  paint(map, {5, 200, 10, 205}, 1);
  return map;
}

}  // namespace

TEST(Regions, EachHasItsOwnBoxAndQuality) {
  const auto regions = find_regions(landscape(), 0.5, true);
  ASSERT_EQ(regions.size(), 2U);
  EXPECT_EQ(regions[0].box, predicted_boxes(landscape(), 0.5, false).front());
  EXPECT_DOUBLE_EQ(regions[0].quality, 41.0 * 41 / (101 * 101));
  EXPECT_EQ(regions[1].box, (Box{150, 120, 200, 200}));
  EXPECT_EQ(regions[1].quality, 1);
  EXPECT_EQ(find_regions(landscape(), 0.5, false).size(), 1U);
  EXPECT_TRUE(find_regions(ScoreMap(map_pixels), 0.5, true).empty());
  EXPECT_TRUE(find_regions(landscape(), 1, true).empty());
}

TEST(Regions, OtsusLevelLiesBetweenTheTwoGroupsOfScores) {
  ScoreMap map(map_pixels, 0.6);
  paint(map, {0, 0, 1, 1}, 0);
  paint(map, {30, 40, 130, 140}, 1);
  EXPECT_EQ(find_regions(map, std::nullopt, false).front().box, (Box{30, 40, 130, 140}));
}

TEST(Regions, AMaskHasTheImagesSizeAndOnlyItsOwnRegion) {
  const auto mask = mask_of(find_regions(landscape(), 0.5, true)[1], landscape(), {3 * map_side, map_side});
  EXPECT_EQ(std::ranges::count(mask, 255), 3 * ((50 * 80) - (10 * 10)));
  EXPECT_EQ(mask[(125 * 3 * map_side) + (3 * 155)], 255);
}

}  // namespace wsol::prediction
