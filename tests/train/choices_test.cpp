#include "wsol/train/choices.hpp"

#include "support/support.hpp"

namespace wsol::test {
namespace {

TrainConfig settled(const Settings& flags, const Device& device, int ranks, const Settings& earlier = {}) {
  auto config = resolve_config(overlay(flags, {{"dataset_name", "ImageNet"}}));
  settle_choices(config, device, ranks, earlier);
  return config;
}

constexpr Device ampere{.gpu = 0, .has_native_bf16 = true};

}  // namespace

TEST(Choices, TheBatchForEachRankIsAppliedOnceAndRecordedAsTheWholeBatch) {
  const Settings flags{{"batch_size_per_rank", "32"}};
  const auto started = settled(flags, ampere, 16).settings();
  EXPECT_EQ(started.at("batch_size"), "512");
  EXPECT_EQ(settled(started, ampere, 4).batch_size, 512);
  EXPECT_EQ(settled(flags, ampere, 4, started).settings(), started);
}

TEST(Choices, AutoPrecisionFollowsTheHardwareUnlessARunIsResumed) {
  EXPECT_EQ(settled({}, ampere, 1).precision, "bf16");
  EXPECT_EQ(settled({}, {.gpu = 0}, 1).precision, "fp32");
  EXPECT_EQ(settled({}, ampere, 1, {{"precision", "tf32"}}).precision, "tf32");
}

TEST(Choices, StarvedGpusAreGivenALineThatFeedsThem) {
  EXPECT_THAT(cautions(settled({}, ampere, 4), 4), ElementsAre());
  EXPECT_THAT(cautions(settled({}, {}, 16), 16), ElementsAre());
  auto starved = settled({}, ampere, 16);
  EXPECT_THAT(cautions(starved, 16), ElementsAre(HasSubstr("--ranks_per_trial 4 or fewer")));
  starved.run.invocation = {{{"dataset_name", "ImageNet"}, {"experiment_name", "a b"}}, 16};
  EXPECT_THAT(
      cautions(starved, 16),
      ElementsAre(AllOf(HasSubstr(" --dataset_name ImageNet --experiment_name 'a b_seeds' --repeats 4\n"),
                        HasSubstr(" --batch_size_per_rank 32 --dataset_name ImageNet --experiment_name "
                                  "'a b_large_batch' --lr_scaling linear --norm_group_size 32 --warmup_epochs 1"))));
  const Settings advised{
      {"batch_size_per_rank", "32"}, {"norm_group_size", "32"}, {"lr_scaling", "linear"}, {"warmup_epochs", "1"}};
  EXPECT_THAT(cautions(settled(advised, ampere, 16), 16), ElementsAre());
  EXPECT_THAT(cautions(settled({{"batch_size", "96"}, {"norm_group_size", "32"}}, ampere, 2), 2),
              ElementsAre(HasSubstr("do not line up")));
}

}  // namespace wsol::test
