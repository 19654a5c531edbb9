#include "wsol/core/cache.hpp"

#include "support/support.hpp"

namespace wsol::test {
namespace {

void keep_each(Cache& cache, std::string_view letters) {
  for (const char letter : letters) cache.keep({letter}, std::make_shared<char>(letter), 10);
}

std::string kept_of(Cache& cache, std::string_view letters) {
  std::string kept;
  for (const char letter : letters) {
    if (const auto value = cache.find<char>({letter})) kept += *value;
  }
  return kept;
}

}  // namespace

TEST(Cache, ACycleThatDoesNotFitKeepsItsFirstPart) {
  Cache cache(35);
  for (int epoch = 0; epoch < 2; ++epoch) keep_each(cache, "abcde");
  EXPECT_EQ(kept_of(cache, "abcde"), "abc");
}

TEST(Cache, ALaterTaskDropsOnlyWhatItHasNotUsed) {
  Cache cache(30);
  keep_each(cache, "abc");
  cache.begin_task();
  EXPECT_EQ(kept_of(cache, "a"), "a");
  keep_each(cache, "def");
  EXPECT_EQ(kept_of(cache, "abcdef"), "ade");
  cache.begin_task(/*keeps_more=*/false);
  keep_each(cache, "g");
  EXPECT_EQ(kept_of(cache, "abcdefg"), "ade");
}

TEST(Cache, WithoutABudgetNothingIsKept) {
  Cache cache(0);
  keep_each(cache, "a");
  EXPECT_EQ(kept_of(cache, "a"), "");
}

}  // namespace wsol::test
