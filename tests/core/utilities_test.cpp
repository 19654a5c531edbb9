#include <algorithm>
#include <atomic>

#include "support/support.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/core/random.hpp"
#include "wsol/core/text.hpp"

namespace wsol::test {

TEST(Random, DependsOnSeedPurposeAndEachCoordinate) {
  const auto first = RandomStream(1, "crop", {2, 3}).bits();
  EXPECT_EQ(first, RandomStream(1, "crop", {2, 3}).bits());
  for (auto other : {RandomStream(2, "crop", {2, 3}), RandomStream(1, "flip", {2, 3}), RandomStream(1, "crop", {3, 2}),
                     RandomStream(1, "crop", {2, 4})}) {
    EXPECT_NE(first, other.bits());
  }
}

TEST(Random, BetaHasTheRightVariance) {
  for (const double shape : {0.001, 0.2, 1.0, 8.0}) {
    RandomStream random(7, "beta");
    double squares = 0;
    for (int i = 0; i < 40000; ++i) squares += std::pow(random.symmetric_beta(shape) - 0.5, 2);
    EXPECT_NEAR(squares / 40000 * 4 * ((2 * shape) + 1), 1, 0.03) << shape;
  }
}

TEST(Random, PermutationsAreUniform) {
  std::map<std::vector<std::int64_t>, int> seen;
  for (int i = 0; i < 6000; ++i) ++seen[RandomStream(0, "order", {i}).permutation(3)];
  EXPECT_EQ(seen.size(), 6U);
  for (const auto& [order, count] : seen) EXPECT_NEAR(count, 1000, 120);
}

TEST(Parallel, VisitsEachIndexOnceAndRethrowsTheLowestFailure) {
  std::atomic<std::int64_t> sum = 0;
  parallel_for(1000, 4, [&](std::int64_t index, int) { sum += index; });
  EXPECT_EQ(sum, 499500);
  const auto fail_from_ten = [](std::int64_t index, int) {
    if (index >= 10) throw InputError("{}", index);
  };
  EXPECT_EQ(input_error([&] { parallel_for(1000, 4, fail_from_ten); }), "10");
}

TEST(Text, CsvKeepsNamesAsText) {
  EXPECT_EQ(csv_line({"a,b", "say \"x\"", "=SUM(A1)", "-0.5", ""}), "\"a,b\",\"say \"\"x\"\"\",'=SUM(A1),-0.5,\n");
}

TEST(Text, FormatsTablesAndDurations) {
  EXPECT_EQ(format_table({{"IoU", "score"}, {"30", "9"}}), "IoU  score\n----------\n30   9");
  EXPECT_EQ(format_duration(3723), "1:02:03");
  EXPECT_EQ(format_duration(59.6), "1:00");
}

}  // namespace wsol::test
