#include "support/support.hpp"

namespace wsol::test {

Outcome run_failing(const std::string& launcher, const std::string& fault) {
  return run(".", fmt::format("{} {} {}", launcher, FAILING_JOB, fault));
}

TEST(Job, AnErrorOnEveryRankIsPrintedOnce) {
  const auto [status, output] = run_failing("mpirun -np 3", "all");
  EXPECT_EQ(status, 2);
  EXPECT_EQ(occurrences(output, "error: bad flag"), 1) << output;
  EXPECT_EQ(run_failing("", "all").output, "error: bad flag\n");
}

TEST(Job, AnErrorOnOneRankEndsAllAndNamesIt) {
  const auto [status, output] = run_failing("mpirun -np 3", "one");
  EXPECT_EQ(status, 2);
  EXPECT_EQ(occurrences(output, "error: bad image (rank 1 on "), 1) << output;
}

TEST(Job, AHangingRankIsNamed) {
  const auto [status, output] = run_failing("mpirun -np 3", "hang");
  EXPECT_EQ(status, 1);
  EXPECT_THAT(output, ::testing::ContainsRegex("error: rank 1 on [^ ]+ did not respond for 1 s"));
}

TEST(Job, ADyingRankIsNamed) {
  const auto [status, output] = run_failing("mpirun -np 3", "die");
  EXPECT_NE(status, 0);
  EXPECT_THAT(output, HasSubstr("rank 1"));
}

TEST(Job, TasksThatCannotSeeEachOtherAreRefused) {
  const auto [status, output] = run_failing("SLURM_STEP_NUM_TASKS=4", "none");
  EXPECT_EQ(status, 2);
  EXPECT_THAT(output, HasSubstr("4 tasks were started"));
}

}  // namespace wsol::test
