#include "wsol/metrics/resize.hpp"

#include <algorithm>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "each_target.hpp"
#include "wsol/core/random.hpp"
#include "wsol/metrics/normalize.hpp"

namespace wsol::test {
namespace {

TEST(Resize, EqualsOpenCv) {
  RandomStream random(0, "resize");
  const std::vector<GridSize> sizes{{1, 1},   {1, 9},     {2, 2},     {3, 5},     {7, 7},     {14, 14},  {28, 28},
                                    {37, 32}, {112, 112}, {224, 100}, {224, 224}, {448, 448}, {375, 500}};
  for (const auto from : sizes) {
    std::vector<double> values(from.pixels());
    std::ranges::generate(values, [&] { return random.normal(); });
    for (const GridSize to : {GridSize{map_side, map_side}, GridSize{31, 301}}) {
      for (const auto filter : {Filter::linear, Filter::cubic}) {
        cv::Mat expected;
        cv::resize(cv::Mat(values).reshape(1, from.height), expected, {to.width, to.height}, 0, 0,
                   filter == Filter::cubic ? cv::INTER_CUBIC : cv::INTER_LINEAR);
        on_each_instruction_set([&] {
          std::vector<double> resized(to.pixels());
          const auto range = resize_values(values, from, filter, to, resized);
          // OpenCV's linear filter has positions in doubles where it can call Intel's IPP, and in floats elsewhere.
          const bool is_in_doubles = cv::ipp::useIPP() && std::min(from.height, from.width) > 1;
          const double tolerance = filter == Filter::cubic ? 0 : is_in_doubles ? 1e-11 : 1e-3;
          EXPECT_LE(cv::norm(cv::Mat(resized).reshape(1, to.height), expected, cv::NORM_INF), tolerance)
              << from.height << "x" << from.width << " to " << to.height << (filter == Filter::cubic ? " cubic" : "");
          EXPECT_TRUE(cv::checkRange(resized));
          EXPECT_EQ(range.lowest, std::ranges::min(resized));
          EXPECT_EQ(range.highest, std::ranges::max(resized));
        });
      }
    }
  }
}

TEST(Resize, TakesOpenCvsNearestPixels) {
  for (int from = 1; from < 1700; ++from) {
    std::vector<int> columns(from);
    std::iota(columns.begin(), columns.end(), 0);
    cv::Mat expected;
    cv::resize(cv::Mat(columns).reshape(1, 1), expected, {map_side, 1}, 0, 0, cv::INTER_NEAREST);
    ASSERT_EQ(nearest_sources(from, map_side), std::vector<int>(expected)) << from;
  }
}

TEST(Normalize, PasAndIvrUseTheSortedValueAtTheirShare) {
  ScoreMap ramp(map_pixels);
  std::iota(ramp.rbegin(), ramp.rend(), 10);
  const auto normalized = [&](Normalization normalization, double percentile, int rank) {
    ScoreMap map;
    normalize_map(ramp, map_side, map_side, normalization, map, percentile);
    return map[map_pixels - 1 - rank];
  };
  // floor(0.9 * 50176) is 45158, and floor(0.45 * 50176) is 22579.
  EXPECT_EQ(normalized(Normalization::pas, 0.45, 0), 0);
  EXPECT_EQ(normalized(Normalization::pas, 0.45, 45157), 45157.0 / 45158);
  EXPECT_EQ(normalized(Normalization::pas, 0.45, 50000), 1);
  EXPECT_EQ(normalized(Normalization::ivr, 0.45, 100), 0);
  EXPECT_EQ(normalized(Normalization::ivr, 0.45, 22580), 1.0 / (50175 - 22579));
  EXPECT_EQ(normalized(Normalization::ivr, 0, 7), 7.0 / 50175);
  EXPECT_THAT(input_error([&] { normalized(Normalization::ivr, 1, 0); }), HasSubstr("--ivr_percentile"));
}

TEST(Normalize, PasAndIvrNeverDivideByZero) {
  ScoreMap spot(map_pixels);
  spot[5] = 3;
  ScoreMap map;
  normalize_map(spot, map_side, map_side, Normalization::pas, map);
  EXPECT_EQ(map[5], 1);
  EXPECT_EQ(std::reduce(map.begin(), map.end()), 1);
  spot[5] = -3;
  normalize_map(spot, map_side, map_side, Normalization::ivr, map);
  EXPECT_EQ(map, ScoreMap(map_pixels));
}

}  // namespace
}  // namespace wsol::test
