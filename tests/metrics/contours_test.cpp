#include "wsol/metrics/contours.hpp"

#include <algorithm>

#include "each_target.hpp"
#include "plain_boxes.hpp"
#include "sample_maps.hpp"

namespace wsol::test {
namespace {

void expect_as_opencv(const std::vector<double>& map, GridSize size, const std::vector<int>& cuts) {
  ContourFinder finder;
  for (const bool all_contours : {true, false}) {
    finder.read(map, size, all_contours);
    for (const int cut : cuts) {
      ASSERT_TRUE(std::ranges::equal(finder.boxes(cut), plain_boxes(map, size, cut, all_contours)))
          << size.height << "x" << size.width << " at cut " << cut << (all_contours ? "" : ", the largest");
    }
  }
}

TEST(Contours, KeepOpenCvsOrderAtTheBenchmarksSize) {
  RandomStream random(0, "ordered");
  for (int index = 0; index < 20 * pattern_count; ++index) {
    SCOPED_TRACE(index);
    const auto map = pattern_map(random, static_cast<Pattern>(index % pattern_count));
    expect_as_opencv(map, {map_side, map_side}, {-1, 0, 1, 2, 3, 4, 100, 200, 255});
  }
  std::vector<int> cuts;
  for (int cut = 0; cut < 256; cut += 3) cuts.push_back(cut);
  for (const int side : {5, 7, 10, 14, 14, 28}) expect_as_opencv(smooth_map(random, side), {map_side, map_side}, cuts);
}

TEST(Contours, KeepOpenCvsOrderAtAnySize) {
  on_each_instruction_set([] {
    RandomStream random(0, "any size");
    for (const int height : {1, 2, 3, 17, 40}) {
      for (const int width : {1, 2, 5, 63, 64, 65, 128, 300}) {
        std::vector<double> map(height * width);
        std::ranges::generate(map, [&] { return random.uniform(); });
        expect_as_opencv(map, {height, width}, {-1, 0, 30, 80, 128, 160, 230, 255});
      }
    }
  });
}

TEST(Contours, RefuseWhatAreNoScores) {
  ContourFinder finder;
  EXPECT_THROW(finder.read(std::vector{0.0, 1.5}, {1, 2}, true), Error);
  EXPECT_THROW(finder.read(std::vector{0.0, 1.0}, {2, 2}, true), Error);
}

}  // namespace
}  // namespace wsol::test
