#include <array>
#include <cmath>

#include "each_target.hpp"
#include "plain_boxes.hpp"
#include "sample_maps.hpp"
#include "support/support.hpp"
#include "wsol/metrics/bootstrap.hpp"
#include "wsol/metrics/tally.hpp"

namespace wsol::test {
namespace {

TEST(Boxes, EqualFindContoursOnThousandsOfPatterns) {
  BoxFinder finder;
  int seed = 0;
  on_each_instruction_set([&] {
    for (const int end = seed + 1000; seed < end; ++seed) {
      RandomStream random(seed, "pattern");
      const auto map = pattern_map(random, static_cast<Pattern>(seed % pattern_count));
      ASSERT_EQ(difference_from_plain(finder, map, random_boxes(random)), "") << "seed " << seed;
    }
  });
}

TEST(Boxes, EqualFindContoursOnSmoothMapsAndNoise) {
  BoxFinder finder;
  for (const int side : {1, 2, 3, 7, 14, 14, 14, 28, 28, 56, 224}) {
    RandomStream random(side + finder.peak(), "smooth");
    auto map = smooth_map(random, side);
    if (side == 224) std::ranges::for_each(map, [](double& score) { score /= 16; });  // OpenCV is slow on noise.
    ASSERT_EQ(difference_from_plain(finder, map, random_boxes(random)), "") << "side " << side;
  }
}

TEST(Boxes, EqualFindContoursWhenEveryPixelIsATurn) {
  BoxFinder finder;
  for (const auto& [across, down, phase] :
       {std::array{1, 1, 0}, {1, 1, 1}, {1, 0, 0}, {1, 0, 1}, {0, 1, 0}, {0, 0, 1}}) {
    ScoreMap map;
    for (int i = 0; i < map_pixels; ++i) map.push_back((((i * across) + (i / map_side * down) + phase) % 2) / 250.0);
    ASSERT_EQ(difference_from_plain(finder, map, std::vector{Box{3, 4, 6, 7}}), "") << across << down << phase;
  }
}

TEST(Boxes, AHoleHasABoxAndAnEmptyMapTheCorner) {
  const auto ring = box_map({50, 60, 99, 109}, 0, 1);
  EXPECT_THAT(predicted_boxes(ring, 0.5, true), ElementsAre(Box{0, 0, 223, 223}, Box{49, 59, 101, 111}));
  EXPECT_THAT(predicted_boxes(ring, 0.5, false), ElementsAre(Box{0, 0, 223, 223}));
  EXPECT_THAT(predicted_boxes(ScoreMap(map_pixels), 0.5, true), ElementsAre(Box{}));
}

TEST(Boxes, RefuseWhatIsNotAScoreMap) {
  for (const double value : {1.001, -0.001, std::nan("")}) {
    EXPECT_THROW(predicted_boxes(box_map({223, 223, 223, 223}, value, 0), 0.5, true), Error);
  }
  EXPECT_THROW(predicted_boxes(ScoreMap(14 * 14), 0.5, true), Error);
}

TEST(Boxes, AnIouOfExactlyTheRequiredPercentIsCorrect) {
  BoxFinder finder;
  for (int percent = 2; percent <= 100; ++percent) {  // 0.29 * 100 and 0.57 * 100 round to just under a whole number.
    finder.read(box_map({0, 0, percent - 2, 8}, 1, 0), true);
    EXPECT_EQ(iou_at(finder.evidence(std::vector{Box{0, 0, 99, 9}}), 0.5), percent);
  }
}

TEST(Tally, CountsWhatAContourSearchPerThresholdDoes) {
  BoxFinder finder;
  for (const double interval : {0.001, 0.01, 0.0137, 1.0 / 49, 1.0 / 3, 1.0}) {
    const Rule rule{.interval = interval, .all_contours = interval != 0.01, .ious = {0, 5, 25}};
    Tally tally(rule);
    std::map<int, std::vector<std::int64_t>> expected;
    for (int image = 0; image < 8; ++image) {
      RandomStream random(image, "tally");
      auto map = smooth_map(random, 1 + image);
      for (auto& score : map) score *= (image + 3) / 10.0;
      const auto truth = random_boxes(random);
      finder.read(map, rule.all_contours);
      tally.add(finder.evidence(truth));
      const auto best = plain_best_ious(map, truth, rule);
      for (const int iou : {0, 5, 25, 50}) {
        expected[iou].resize(best.size());
        for (std::size_t i = 0; i < best.size(); ++i) expected[iou][i] += best[i] >= iou / 100.0 ? 1 : 0;
      }
    }
    for (const auto& [iou, counts] : expected) EXPECT_EQ(tally.correct(iou), counts) << interval << " " << iou;
  }
}

TEST(Bootstrap, ScoresEachResampleAsIfItWereTheSplit) {
  for (const bool has_masks : {false, true}) {
    const Rule rule{.has_masks = has_masks, .interval = 0.01, .ious = {10, 30}};
    BoxFinder finder;
    std::vector<Evidence> evidence(20);
    std::vector<const Evidence*> images;
    RandomStream random(1, "images");
    for (auto& one : evidence) {
      const auto map = smooth_map(random, 4);
      const auto truth = smooth_map(random, 3);
      TruthMask mask(map_pixels);
      std::ranges::transform(truth, mask.begin(), [](double score) { return score > 0.5; });
      finder.read(map, true);
      one = has_masks ? mask_evidence(map, mask, rule) : finder.evidence(random_boxes(random));
      images.push_back(&one);
    }
    std::vector<double> scores(11);
    score_resamples(rule, images, 7, 100, 3, scores);
    for (int resample = 0; resample < 11; ++resample) {
      Tally tally(rule);
      const auto weights = resample_weights(20, 7, 100 + resample);
      for (int image = 0; image < 20; ++image) {
        for (unsigned copy = 0; copy < weights[image]; ++copy) tally.add(evidence[image]);
      }
      EXPECT_EQ(tally.images(), 20);
      EXPECT_EQ(scores[resample], tally.localization());
    }
    EXPECT_NE(scores[0], scores[1]);
  }
}

TEST(Bootstrap, CountsMorePixelsThan32BitsHold) {
  const Rule rule{.has_masks = true, .interval = 1};
  const Evidence evidence = {30000, 0, 0, 10000, 0, 0};
  const std::vector images(200000, &evidence);
  std::vector<double> scores(1);
  score_resamples(rule, images, 0, 0, 1, scores);
  EXPECT_EQ(scores[0], 75);
}

}  // namespace
}  // namespace wsol::test
