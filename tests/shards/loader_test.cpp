#include "wsol/shards/loader.hpp"

#include <atomic>

#include "shards/fixtures.hpp"

namespace wsol::test {
namespace {

/// Batch 3 is empty.
std::vector<View> plan(std::int64_t batch) {
  std::vector<View> views;
  for (int i = 0; i < 4 && batch != 3; ++i) views.push_back({(batch * 4) + i, i, static_cast<int>(batch), i % 2 == 1});
  return views;
}

TEST(Loader, CropsAndMirrorsInOrderWithAnyThreadsAndStorage) {
  constexpr int side = 48;
  constexpr int crop = 41;
  const TemporaryFolder folder;
  auto options = small_shapes(folder.path());
  const auto original = open_split(options, {"train", side}, {});
  options.storage = "resized";
  for (const auto& [split, threads] :
       {std::pair(original, 1), {original, 5}, {open_split(options, {"train", side}, {}), 2}}) {
    Loader loader(split, 7, plan, {side, crop, threads});
    for (int index = 0; index < 7; ++index) {
      std::vector<std::uint8_t> expected;
      for (const auto& view : plan(index)) {
        const auto whole = pixels_of(original, view.image, side);
        for (int value = 0; value < 3 * crop * crop; ++value) {
          const int x = view.is_flipped ? crop - 1 - (value / 3 % crop) : value / 3 % crop;
          expected.push_back(whole[(3 * (((view.top + (value / 3 / crop)) * side) + view.left + x)) + (value % 3)]);
        }
      }
      EXPECT_EQ(loader.next().value().pixels, expected) << index;
    }
    EXPECT_FALSE(loader.next());
  }
}

TEST(Loader, AnErrorComesInItsTurnAndPrefetchingIsBounded) {
  const TemporaryFolder folder;
  std::atomic<int> planned = 0;
  const auto failing = [&](std::int64_t batch) {
    ++planned;
    return batch == 1 ? throw InputError("bad batch") : std::vector<View>(1);
  };
  {
    Loader loader(open_split(small_shapes(folder.path()), {"val", 8}, {}), 1'000'000, failing, {8, 8, 2, 3});
    EXPECT_TRUE(loader.next());
    EXPECT_EQ(input_error([&] { loader.next(); }), "bad batch");
  }
  EXPECT_LE(planned, 2 + 3);
}

}  // namespace
}  // namespace wsol::test
