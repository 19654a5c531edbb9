#include "../../src/sweep/bundles.hpp"

#include "support/support.hpp"

namespace wsol::test {
namespace {

using Indices = std::vector<std::int64_t>;

std::vector<Indices> bundles_of(const std::string& space, const Settings& fixed, int groups) {
  const TemporaryFolder folder;
  write_file(folder / "a.space", space);
  const SweepPlan plan({.space = folder / "a.space"}, overlay(fixed, {{"dataset_name", "CUB"}}));
  const auto tasks = work_out_standings(plan, std::vector<TrialRecord>(plan.trials().size()), 0).tasks;
  std::vector<Indices> found;
  for (const auto& bundle : bundle_tasks(plan, tasks, groups)) {
    auto& indices = found.emplace_back();
    for (const auto& task : bundle) indices.push_back(task.trial);
  }
  return found;
}

TEST(Bundles, OneTrainingIsNeverSplitForIdleGroups) {
  EXPECT_THAT(bundles_of("extractor = grid native gradcam\nlr = grid 0.1 0.2\n", {}, 16),
              ElementsAre(Indices{0, 1}, Indices{2, 3}));
}

TEST(Bundles, HeadsAreTogetherUnlessAGroupWouldIdleOrTheirBatchesDiffer) {
  const Settings trilite{{"wsol_method", "trilite"}};
  const std::string rates = "lr = grid 1 2 3 4 5\n";
  EXPECT_THAT(bundles_of(rates, trilite, 1), ElementsAre(Indices{0, 1, 2, 3, 4}));
  EXPECT_THAT(bundles_of(rates, trilite, 2), ElementsAre(Indices{0, 1, 2}, Indices{3, 4}));
  EXPECT_EQ(bundles_of(rates, trilite, 16).size(), 5U);
  EXPECT_EQ(bundles_of(rates + "seed = grid 0 1\n", trilite, 1).size(), 2U);
  EXPECT_EQ(bundles_of(rates, {{"wsol_method", "has"}, {"freeze_backbone", "TRUE"}}, 1).size(), 5U);
  EXPECT_EQ(bundles_of(rates + "momentum = grid 0 .1 .2 .3 .4\nweight_decay = grid 0 1 2\n", trilite, 1).size(), 2U);
}

}  // namespace
}  // namespace wsol::test
