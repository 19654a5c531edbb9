#include <set>

#include "support/support.hpp"
#include "wsol/train/batch_plan.hpp"
#include "wsol/train/history.hpp"
#include "wsol/train/optimiser.hpp"

namespace wsol::test {
namespace {

std::vector<std::array<std::int64_t, 4>> whole_epoch(std::uint64_t seed, int epoch, int ranks) {
  const EpochPlan plan({seed, 1003, 10, 32}, epoch);
  std::vector<std::array<std::int64_t, 4>> all;
  for (std::int64_t batch = 0; batch < plan.batch_count(); ++batch) {
    for (int rank = 0; rank < ranks; ++rank) {
      for (const auto& view : plan.views(batch, share_of(plan.share(batch, {}).count, rank, ranks))) {
        all.push_back({view.image, view.left, view.top, view.is_flipped ? 1 : 0});
      }
    }
  }
  return all;
}

}  // namespace

TEST(EpochPlan, DependsOnSeedAndEpochButNotOnRanks) {
  const auto views = whole_epoch(0, 1, 1);
  EXPECT_EQ(views, whole_epoch(0, 1, 3));
  EXPECT_EQ(views, whole_epoch(0, 1, 16));
  EXPECT_NE(views, whole_epoch(1, 1, 1));
  EXPECT_NE(views, whole_epoch(0, 2, 1));
}

TEST(EpochPlan, ShowsEachImageOnceWithEveryCropAndHalfFlipped) {
  std::array<std::set<std::int64_t>, 3> seen;
  double flips = 0;
  const auto views = whole_epoch(0, 1, 1);
  for (const auto& view : views) {
    for (std::size_t field = 0; field < seen.size(); ++field) seen[field].insert(view[field]);
    flips += static_cast<double>(view[3]);
  }
  EXPECT_EQ(views.size(), 1003U);
  EXPECT_EQ(seen[0].size(), 1003U);
  EXPECT_EQ(seen[1].size(), 33U);
  EXPECT_EQ(*seen[2].rbegin(), 32);
  EXPECT_NEAR(flips / 1003, 0.5, 0.05);
}

TEST(Schedule, DecaysAtEachMultipleOfTheFrequency) {
  const OptimiserOptions options{.lr = 2, .lr_decay_frequency = 3};
  for (const auto& [epoch, rate] : {std::pair{1, 2.0}, {2, 2.0}, {3, 0.2}, {5, 0.2}, {6, 0.02}}) {
    EXPECT_DOUBLE_EQ(learning_rate(options, epoch), rate);
  }
}

TEST(Schedule, ScalesWithTheBatchAndWarmsUpForAFractionOfAnEpoch) {
  TrainConfig config;
  config.batch_size = 512;
  config.optimiser = {.lr = 1, .lr_decay_frequency = 3, .warmup_epochs = 0.5};
  for (const auto& [scaling, full_rate] : {std::pair{"none", 1.0}, {"linear", 16.0}, {"sqrt", 4.0}}) {
    config.optimiser.lr_scaling = scaling;
    Schedule schedule(config);
    schedule.steps_per_epoch = 8;
    EXPECT_DOUBLE_EQ(schedule.rate(0, 1), full_rate / 4);
    EXPECT_DOUBLE_EQ(schedule.rate(2, 1), full_rate * 3 / 4);
    EXPECT_DOUBLE_EQ(schedule.rate(3, 1), full_rate);
    EXPECT_DOUBLE_EQ(schedule.rate(16, 3), full_rate / 10);
  }
}

TEST(Schedule, MayBeConstantCosineOrFallAtListedEpochs) {
  TrainConfig config;
  config.epochs = 12;
  const auto rate = [&](const OptimiserOptions& options, int epoch) {
    config.optimiser = options;
    return Schedule(config).rate(epoch - 1, epoch);
  };
  EXPECT_DOUBLE_EQ(rate({.lr = 2, .lr_schedule = "constant"}, 12), 2);
  EXPECT_DOUBLE_EQ(rate({.lr = 2, .lr_schedule = "cosine"}, 1), 2);
  EXPECT_DOUBLE_EQ(rate({.lr = 2, .lr_schedule = "cosine"}, 5), 1.5);
  EXPECT_DOUBLE_EQ(rate({.lr = 2, .lr_decay_epochs = {10, 12}}, 9), 2);
  EXPECT_DOUBLE_EQ(rate({.lr = 2, .lr_decay_epochs = {10, 12}}, 11), 0.2);
}

TEST(History, TheBestEpochIsTheEarliestOfTheHighest) {
  const History history{{0, "val", {}, 1, 50},
                        {1, "train", 0.1 + 0.2},
                        {1, "val", {}, 1, 60},
                        {2, "val", {}, 9, 60},
                        {2, "test", {}, 9, 99}};
  EXPECT_EQ(best_validation(history).epoch, 1);
  EXPECT_EQ(parse_history(format_history(history), "text")[1].loss, 0.1 + 0.2);
  EXPECT_THAT(input_error([] { parse_history(R"({"epoch":1,"split":"Val","localization":5})", "m"); }),
              HasSubstr("m: record 1"));
}

}  // namespace wsol::test
