#include "wsol/metrics/seeds.hpp"

#include <cmath>

#include "support/support.hpp"

namespace wsol::test {
namespace {

Result run_result(int seed, const Settings& settings = {}) {
  Result result{.counts = {{"50", {seed}}}, .source = {{"checkpoint", fmt::format("/runs/{}/last", seed)}}};
  result.provenance.stage = {3, 0, 3};
  for (const auto& [name, value] : overlay(settings, {{"lr", "0.1"}, {"seed", fmt::to_string(seed)}})) {
    result.provenance.flags[name] = {value};
  }
  return result;
}

Result own_maps_result(int seed, const std::string& name) {
  Result result{.counts = {{"50", {seed}}}, .source = {{"scoremap_root", fmt::format("/maps/{}", seed)}}};
  result.settings = {{"name", name}, {"seed", fmt::to_string(seed)}};
  return result;
}

bool are_averaged(const Result& a, const Result& b) { return group_repeats(std::array{&a, &b}).size() == 1; }

TEST(Seeds, SpreadIsTheMeanAndTheSampleDeviation) {
  EXPECT_EQ(format_spread(spread_of(std::array{62.1, 62.4, 62.7}), 1), "62.4 ± 0.3");
  EXPECT_EQ(format_spread(spread_of(std::array{62.1})), "62.10");
}

TEST(Seeds, OnlyTheSeedAndWhatItDrawsMayDiffer) {
  EXPECT_TRUE(are_averaged(run_result(0), run_result(1)));
  for (const auto* flag : {"lr", "name", "precision", "a_flag_of_a_later_release"}) {
    EXPECT_FALSE(are_averaged(run_result(0), run_result(1, {{flag, "7"}}))) << flag;
  }
  EXPECT_FALSE(are_averaged(run_result(0), run_result(0))) << "one seed must not count twice";
  std::array runs{run_result(0), run_result(1)};
  runs[0].provenance.chosen_on.lists = 1;
  runs[1].provenance.chosen_on.lists = 2;
  EXPECT_FALSE(are_averaged(runs[0], runs[1]));
  for (auto& run : runs) run.provenance.chosen_on.is_drawn_by_seed = true;
  EXPECT_TRUE(are_averaged(runs[0], runs[1]));

  const std::vector<std::function<void(Result&)>> changes{
      [](Result& result) { result.fingerprint = 1; },
      [](Result& result) { result.rule.all_contours = false; },
      [](Result& result) { result.provenance.stage->is_best = true; },
      [](Result& result) { result.provenance.stage->epochs_done = 2; },
      [](Result& result) { result.provenance.course["ranks"] = "2"; },
      [](Result& result) { result.source["extractor"] = "gradcam"; }};
  for (const auto& change : changes) {
    auto changed = run_result(1);
    change(changed);
    EXPECT_FALSE(are_averaged(run_result(0), changed));
  }
}

TEST(Seeds, ANewFlagAtItsDefaultChangesNothingAndWhatIsGroupedMayBeGivenAsAGroup) {
  const auto earlier = run_result(0);
  auto later = run_result(1);
  later.counts = earlier.counts;
  later.provenance.flags["new_flag"] = {"off", FlagRole::experiment, true};
  EXPECT_TRUE(are_averaged(earlier, later));
  EXPECT_NO_THROW(check_repeats("A", {&earlier, &later}));
  later.provenance.flags["new_flag"] = {"on"};
  EXPECT_FALSE(are_averaged(earlier, later));
  EXPECT_THAT(input_error([&] { check_repeats("A", {&earlier, &later}); }), HasSubstr("differ in new_flag"));
}

TEST(Seeds, OwnMapsAreAveragedOnlyUnderOneNameAndIfTheyDiffer) {
  EXPECT_TRUE(are_averaged(own_maps_result(0, "Ours"), own_maps_result(1, "Ours")));
  EXPECT_FALSE(are_averaged(own_maps_result(0, ""), own_maps_result(1, "")));
  auto scored_again = own_maps_result(0, "Ours");
  scored_again.settings["seed"] = "1";
  EXPECT_FALSE(are_averaged(own_maps_result(0, "Ours"), scored_again));

  std::array converted{own_maps_result(0, "Ours"), own_maps_result(1, "Ours")};
  for (auto& result : converted) result.source = {{"checkpoint", result.settings.at("seed")}};
  EXPECT_TRUE(are_averaged(converted[0], converted[1]));

  const Result centre{.source = {{"baseline", "center"}}, .settings = {{"seed", "0"}, {"name", "Centre"}}};
  EXPECT_EQ(training_seed(centre), std::nullopt);
}

TEST(Seeds, TheIntervalIsStudentsWhereImagesAddNothing) {
  const BootstrapOptions options{.resamples = 100};
  const Resampled alone{{50, std::nullopt, 1}, std::vector(100, 50.0)};
  // The 97.5% points of Student's t for 1, 2 and 9 degrees of freedom, from tables.
  for (const auto& [seeds, point] : {std::pair{2, 12.706}, std::pair{3, 4.303}, std::pair{10, 2.262}}) {
    const auto comparison = compare_resampled(alone, {{53, 2.0, seeds}, std::vector(100, 53.0)}, options);
    const double half_width = point * 2 / std::sqrt(seeds);
    EXPECT_NEAR(comparison.interval.high, 3 + half_width, 0.04 * half_width);
    EXPECT_NEAR(comparison.interval.low, 3 - half_width, 0.04 * half_width);
    EXPECT_DOUBLE_EQ(comparison.over_images.low, 3);
    EXPECT_EQ(comparison.is_significant(), seeds == 10);
  }
  // Three seeds on each side, with equal deviations, have 4 degrees of freedom.
  const Resampled three{{50, 2.0, 3}, std::vector(100, 50.0)};
  EXPECT_NEAR(compare_resampled(three, three, options).interval.high, 2.776 * 2 * std::sqrt(2.0 / 3), 0.1);
}

TEST(Seeds, ANameIsOneShortLine) {
  check_display_name("--name", "λ-CAM (ours), 50% & more");
  EXPECT_THAT(input_error([] { check_display_name("--name", "two\nlines"); }), HasSubstr("--name must be one line"));
  EXPECT_THAT(input_error([] { check_display_name("--name", std::string(201, 'a')); }), HasSubstr("200 bytes"));
}

}  // namespace
}  // namespace wsol::test
