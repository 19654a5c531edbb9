#include "fixtures.hpp"
#include "support/support.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/eval/compare.hpp"

namespace wsol::test {
namespace {

double score(const Result& result, const std::string& name) {
  const auto* found = result.find_score(name);
  return found == nullptr ? -1 : found->value;
}

class Scores : public testing::Test {
 protected:
  Split toy(int images, TruthKind truth = TruthKind::boxes, int classes = 6, int empty_class = -1) {
    write_toy(folder.path(), images, truth, classes, empty_class);
    return open_toy(folder.path());
  }

  TemporaryFolder folder;
};

TEST_F(Scores, ALabelRankedSecondCountsForTopFiveAlone) {
  auto maps = MadeMaps::of({plateau_map()});
  maps.labels_of = [](std::int64_t) { return std::vector{0, 1, 2, 3, 4}; };
  const auto result = evaluate_maps(toy(6).select({0, 1}), maps);
  EXPECT_EQ(score(result, "GT-known Loc"), 100);
  EXPECT_EQ(score(result, "Top-1 Loc"), 50);
  EXPECT_EQ(score(result, "Top-5 Loc"), 100);
  EXPECT_EQ(result.classification, 50);
}

TEST_F(Scores, TopOneLocHasItsOwnThreshold) {
  // The first map is right only below 0.2, and the others only from 0.6 up.
  auto narrow = box_map(true_box, 0.2, 0);
  narrow[(100 * map_side) + 100] = 1;
  auto maps = MadeMaps::of({narrow, plateau_map(), plateau_map()});
  maps.labels_of = [](std::int64_t) { return std::vector{0}; };
  const auto result = evaluate_maps(toy(6).select({0, 1, 2}), maps);
  EXPECT_DOUBLE_EQ(score(result, "GT-known Loc"), 200.0 / 3);
  EXPECT_EQ(result.find_score("GT-known Loc")->threshold, 0.6);
  EXPECT_DOUBLE_EQ(score(result, "Top-1 Loc"), 100.0 / 3);
  EXPECT_EQ(result.find_score("Top-1 Loc")->threshold, 0);
  EXPECT_EQ(result.find_score("Top-5 Loc"), nullptr);
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("five predicted labels")));
  EXPECT_EQ(result.outcomes[0].quality, 0);
  EXPECT_EQ(result.outcomes[1].quality, 98);  // 100 x 100 pixels of a box of 101 x 101.
}

TEST_F(Scores, AThresholdCarriedOverFromValCanScoreZero) {
  const auto split = toy(2);
  const auto val = evaluate_maps(open_toy(folder.path(), "val"), MadeMaps::of({box_map(true_box, 1, 0.29)}),
                                 {.cam_curve_interval = 0.1});
  ASSERT_DOUBLE_EQ(*val.find_score("MaxBoxAcc@70")->threshold, 0.3);
  const auto result =
      evaluate_maps(split, MadeMaps::of({plateau_map()}), {.fixed_threshold = 0.7, .thresholds_from = val});
  EXPECT_EQ(result.localization, 100);
  ASSERT_EQ(result.at_thresholds.size(), 2);
  EXPECT_EQ(result.at_thresholds[0].localization, 100);
  EXPECT_EQ(result.at_thresholds[1].origin, "val");
  EXPECT_EQ(result.at_thresholds[1].localization, 0);
  EXPECT_THAT(format_result(result), AllOf(HasSubstr("0.00 at 0.3"), HasSubstr("not the official split")));

  const auto refusal = [&](const EvalOptions& options) {
    return input_error([&] { evaluate_maps(split, MadeMaps::of({plateau_map()}), options); });
  };
  EXPECT_THAT(refusal({.iou_threshold_list = {40}, .thresholds_from = val}), HasSubstr("MaxBoxAcc@40"));
  EXPECT_THAT(refusal({.box_v2_metric = false, .thresholds_from = val}), HasSubstr("a result of MaxBoxAccV2"));
  EXPECT_THAT(refusal({.iou_threshold_list = {50, 50}}), HasSubstr("50 twice"));
}

TEST_F(Scores, VersionOneTakesTheLargestContourAtIouFifty) {
  auto two_blobs = box_map({0, 155, 223, 223}, 1, 0);
  std::ranges::transform(two_blobs, box_map(true_box, 1, 0), two_blobs.begin(), std::plus());
  const auto split = toy(2);
  const auto maps = MadeMaps::of({two_blobs, box_map({50, 50, 108, 148}, 1, 0)});  // The second has IoU 60.
  const auto v2 = evaluate_maps(split, maps);
  EXPECT_EQ(v2.metric, "MaxBoxAccV2");
  EXPECT_DOUBLE_EQ(v2.localization, 250.0 / 3);
  EXPECT_DOUBLE_EQ(*v2.classes[1].localization, 200.0 / 3);
  const auto v1 = evaluate_maps(split, maps, {.box_v2_metric = false, .iou_threshold_list = {61}});
  EXPECT_EQ(v1.metric, "MaxBoxAcc");
  EXPECT_EQ(v1.localization, 50);
  EXPECT_EQ(v1.counts,
            (decltype(v1.counts){{"50", std::vector<std::int64_t>(1000, 1)}, {"61", std::vector<std::int64_t>(1000)}}));
  EXPECT_EQ(evaluate_maps(split, maps, {.multi_iou_eval = false}).localization, 100);
}

TEST_F(Scores, ClassesAtTheSplitsThresholdsAverageToTheHeadline) {
  const auto result = evaluate_maps(toy(20), MadeMaps::cluttered(0.8));
  double sum = 0;
  for (const auto& one : result.classes) {
    sum += one.at_split_thresholds * static_cast<double>(one.images);
    EXPECT_GE(*one.localization, one.at_split_thresholds - 1e-9);
  }
  EXPECT_NEAR(sum / 20, result.localization, 1e-9);
  EXPECT_LT(result.interval->low, result.localization);
  EXPECT_GT(result.interval->high, result.localization);
}

TEST_F(Scores, MasksHavePixelIouAndAMeanOverClasses) {
  const double share = 1e4 / map_pixels;
  const auto split = toy(3, TruthKind::masks, 3, 2);
  const auto maps = MadeMaps::of({plateau_map(), ScoreMap(map_pixels, 0.25), ScoreMap(map_pixels)});
  const auto result = evaluate_maps(split, maps, {.fixed_threshold = 0.25});
  EXPECT_EQ(result.metric, "PxAP");
  EXPECT_DOUBLE_EQ(result.localization, 50 + (50 * share));
  EXPECT_EQ(score(result, "pIoU"), 50);
  EXPECT_DOUBLE_EQ(score(result, "mPxAP"), (100 + (100 * share)) / 2);
  EXPECT_EQ(result.classes[2].localization, std::nullopt);
  EXPECT_DOUBLE_EQ(result.at_thresholds[0].localization, 100 * share);
  EXPECT_EQ(result.outcomes[0].quality, 100);
  EXPECT_THAT(input_error([&] { evaluate_maps(split, maps, {.fixed_threshold = 0.2505}); }), HasSubstr("multiple of"));
  EXPECT_THAT(input_error([&] { evaluate_maps(split.select({2}), maps); }), HasSubstr("no foreground pixel"));
}

TEST_F(Scores, TheIntervalIsTheBinomialOneWhereThatApplies) {
  // Half of 400 images are right at every threshold: the standard error is 2.5 points.
  const auto split = toy(400);
  const auto maps = MadeMaps::of({box_map(true_box, 1, 0), ScoreMap(map_pixels)});
  const auto result = evaluate_maps(split, maps, {.cam_curve_interval = 0.1, .bootstrap_resamples = 4000});
  EXPECT_NEAR(result.interval->low, 50 - 4.9, 0.4);
  EXPECT_NEAR(result.interval->high, 50 + 4.9, 0.4);
  EXPECT_NE(resample_interval(result, {.resamples = 20, .seed = 1}).low,
            resample_interval(result, {.resamples = 20}).low);
  EXPECT_FALSE(evaluate_maps(split.select({0}), maps, {.bootstrap_resamples = 0}).interval);

  // Eight more right answers are lost in that interval, but not in the paired one.
  auto better = maps;
  better.map_of = [&](std::int64_t image) { return maps.map_of(image < 16 ? 0 : image); };
  const auto other = evaluate_maps(split, better, {.cam_curve_interval = 0.1});
  const auto comparison = compare_seeds({&result}, {&other}, {}, {});
  EXPECT_DOUBLE_EQ(comparison.difference(), 2);
  EXPECT_NEAR(comparison.interval.low, 0.75, 0.3);
  EXPECT_NEAR(comparison.interval.high, 3.5, 0.3);
  EXPECT_THAT(format_comparison({&result}, {&other}, comparison), HasSubstr("B is ahead"));
  EXPECT_FALSE(compare_seeds({&result}, {&result}, {}, {}).is_significant());
}

TEST_F(Scores, MapsThatQuantiseToNothingAreRefusedUnlessTheyAreRare) {
  const auto split = toy(200);
  auto maps = MadeMaps::of({plateau_map()});
  const auto with_faint = [&](int count) {
    maps.map_of = [count](std::int64_t image) { return box_map(true_box, image < count ? 1e-4 : 1, 0); };
    return evaluate_maps(split, maps, {.bootstrap_resamples = 0});
  };
  EXPECT_THAT(input_error([&] { with_faint(3); }), AllOf(HasSubstr("3 of 200 maps"), HasSubstr("--normalize minmax")));
  EXPECT_EQ(with_faint(2).localization, 99);
}

TEST_F(Scores, OnlyLikeResultsAreCompared) {
  const auto split = toy(4);
  const auto maps = MadeMaps::of({plateau_map()});
  const auto result = evaluate_maps(split, maps);
  const auto refusal = [&](const Result& other) {
    return input_error([&] { compare_seeds({&result}, {&other}, {}, {}); });
  };
  EXPECT_THAT(refusal(evaluate_maps(split.select({1, 0, 2, 3}), maps)), HasSubstr("lists differ"));
  EXPECT_THAT(refusal(evaluate_maps(split, maps, {.box_v2_metric = false})), HasSubstr("B is MaxBoxAcc at IoU 50"));
  auto bare = result;
  bare.outcomes.clear();
  EXPECT_THAT(refusal(bare), HasSubstr("B lacks its per-image outcomes"));
}

TEST(EvalFlags, NameTheMetricAndSurviveAConfigFile) {
  const auto metric = [](const std::vector<std::string>& arguments) {
    std::vector<EvalOptions> options(2);
    std::vector<Flags> flags(2);
    for (const int i : {0, 1}) options[i].add_flags(flags[i]);
    flags[0].apply(expand_box_v2_metric(flags[0].parse(arguments)));
    flags[1].apply(parse_settings(format_settings(flags[0].values()), "config.ini"));
    EXPECT_EQ(options[0].rule(TruthKind::boxes), options[1].rule(TruthKind::boxes));
    return options[1].rule(TruthKind::boxes).name();
  };
  EXPECT_EQ(metric({"--iou_threshold_list", "10", "20", "--cam_curve_interval", "0.0137"}), "MaxBoxAccV2");
  EXPECT_EQ(metric({"--box_v2_metric", "FALSE", "--multi_iou_eval"}), "MaxBoxAcc");
  EXPECT_EQ(metric({"--box_v2_metric", "--multi_iou_eval", "FALSE"}), "MaxBoxAccV2");
  EXPECT_EQ(metric({"--multi_contour_eval", "FALSE", "--multi_iou_eval", "FALSE"}), "MaxBoxAcc");
  EXPECT_EQ(metric({"--multi_iou_eval", "FALSE"}), "MaxBoxAcc (all contours, IoU 50)");
}

}  // namespace
}  // namespace wsol::test
