#include "fixtures.hpp"
#include "support/support.hpp"

namespace wsol::test {
namespace {

class Ranks : public testing::Test {
 protected:
  Split toy(int images, TruthKind truth = TruthKind::boxes) {
    world().on_root([&] { write_toy(folder.path(), images, truth); });
    return open_toy(folder.path(), "test", world());
  }

  /// The last rank, which may have scored nothing, compares its result with that of one process and one thread.
  void expect_as_alone(const Split& split, MadeMaps maps, EvalOptions options) {
    options.threads = 1 + (world().rank() % 3);
    const auto shared = evaluate(split, maps, options, world());
    options.threads = 1;
    if (world().rank() == world().size() - 1) {
      EXPECT_EQ(stored_form(shared, folder / "shared/result"),
                stored_form(evaluate_maps(split, maps, options), folder / "alone/result"));
    }
  }

  TemporaryFolder folder{world()};
};

TEST_F(Ranks, BoxesGiveTheResultOfOneProcess) {
  const auto split = toy(37);
  expect_as_alone(split, MadeMaps::cluttered(0.8), {.bootstrap_resamples = 101, .batch_size = 2});
  expect_as_alone(split, MadeMaps::cluttered(0.8), {.box_v2_metric = false, .bootstrap_resamples = 5});
}

TEST_F(Ranks, MasksGiveTheResultOfOneProcess) {
  expect_as_alone(toy(19, TruthKind::masks), MadeMaps::cluttered(0.8), {.bootstrap_resamples = 101, .batch_size = 1});
}

TEST_F(Ranks, SeveralClassesAndEveryScoreGiveTheResultOfOneProcess) {
  const auto root = source_folder() / "tests/eval/several";
  const DataOptions data{"Several", root / "dataset", root / "metadata", "", folder / "shards"};
  const auto split = open_split(data, {.name = "test"}, world());
  EvalOptions options{.bootstrap_resamples = 31, .batch_size = 2};
  for (const auto& extra : extra_names) options.scores.emplace_back(extra.word);
  const auto shared = evaluate(split, *open_map_source({root / "maps"}), options, world());
  if (world().rank() < world().size() - 1) return;
  EXPECT_EQ(stored_form(shared, folder / "shared/result"),
            stored_form(evaluate(split, *open_map_source({root / "maps"}), options, {}), folder / "alone/result"));
}

TEST_F(Ranks, FewerImagesThanRanksAndMoreThanASlab) {
  const auto split = toy(2100);
  expect_as_alone(split.select({5}), MadeMaps::cluttered(0.8), {});
  expect_as_alone(split, MadeMaps::of({plateau_map(), box_map(true_box, 0.5, 0), ScoreMap(map_pixels)}),
                  {.bootstrap_resamples = 0});
}

TEST_F(Ranks, AllFillOneHdf5File) {
  const auto split = toy(19);
  auto maps = MadeMaps::cluttered(0.8);
  const auto first = evaluate(split, maps, {.save_scoremaps = folder / "maps.h5", .batch_size = 1}, world());
  const auto again =
      evaluate(split, *open_map_source({.scoremap_root = folder / "maps.h5"}), {.batch_size = 3}, world());
  for (int image = 0; image < 19; ++image) EXPECT_EQ(again.outcomes[image].evidence, first.outcomes[image].evidence);
}

TEST_F(Ranks, AFailureOnOneReachesAllAndLosesNothing) {
  const auto split = toy(40);
  const EvalOptions options{.save_scoremaps = folder / "saved/maps.h5", .threads = 2, .batch_size = 1};
  auto maps = MadeMaps::cluttered(0.8);
  evaluate(split, maps, options, world());
  const auto earlier = read_file(folder / "saved/maps.h5");
  maps.map_of = [](std::int64_t image) { return image == 1 ? throw InputError("a bad map") : plateau_map(); };
  EXPECT_EQ(input_error([&] { evaluate(split, maps, options, world()); }), "a bad map");
  maps = MadeMaps::cluttered(0.8);
  maps.labels_of = [](std::int64_t image) { return image == 19 ? throw InputError("a bad batch") : std::vector{0}; };
  EXPECT_EQ(input_error([&] { evaluate(split, maps, options, world()); }), "a bad batch");
  world().barrier();
  EXPECT_TRUE(read_file(folder / "saved/maps.h5") == earlier);
  EXPECT_EQ(std::ranges::distance(fs::directory_iterator(folder / "saved")), 1);
}

}  // namespace
}  // namespace wsol::test
