#include "../../src/sweep/standings.hpp"

#include "support/support.hpp"

namespace wsol::test {
namespace {

/// The winning trials of two rates with two seeds each. A negative score is a trial that diverged.
std::vector<std::int64_t> winner_given(const std::vector<double>& scores) {
  const TemporaryFolder folder;
  write_file(folder / "seeds.space", "lr = grid 0.1 0.2\nseed = grid 0 1\n");
  const SweepPlan plan({.space = folder / "seeds.space"}, {{"dataset_name", "CUB"}, {"epochs", "1"}});
  std::vector<TrialRecord> records;
  records.reserve(scores.size());
  for (const double score : scores) {
    records.push_back(score < 0 ? TrialRecord{TrialStatus::diverged} : TrialRecord{.localization = {0, score}});
  }
  return work_out_standings(plan, records, 0).winners.at(0).trials;
}

// Trials 0 and 2 have the first rate, and 1 and 3 the second.
TEST(Standings, TheBestMeanBeatsTheLuckiestSeed) { EXPECT_THAT(winner_given({70, 62, 50, 61}), ElementsAre(1, 3)); }

TEST(Standings, ASettingThatLostASeedWinsOnlyIfAllDid) {
  EXPECT_THAT(winner_given({70, 40, -1, 41}), ElementsAre(1, 3));
  EXPECT_THAT(winner_given({70, 40, -1, -1}), ElementsAre(0, 2));
}

}  // namespace
}  // namespace wsol::test
