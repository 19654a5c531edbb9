#include "shards/fixtures.hpp"

namespace wsol::test {
namespace {

class Ranks : public ::testing::Test {
 protected:
  Ranks() {
    world().on_root([&] { small_shapes(folder.path(), TruthKind::masks); });
  }

  TemporaryFolder folder{world()};
  DataOptions options = roots_in(folder.path(), "Shapes");
};

TEST_F(Ranks, PackTheSameBytesAsOneProcess) {
  const auto split = open_split(options, {"test", 16}, world());
  auto alone = options;
  alone.shard_root = folder / fmt::format("alone{}", world().rank());
  alone.workers = 1;
  EXPECT_EQ(content_of(split), content_of(open_split(alone, {"test", 16}, {})));
  EXPECT_EQ(files_in(folder / "shards/Shapes/test").size(), files_in(alone.shard_root / "Shapes/test").size());
  for (const auto& path : files_in(folder / "shards/Shapes/test")) {
    EXPECT_TRUE(read_file(path) == read_file(alone.shard_root / "Shapes/test" / path.filename())) << path;
  }
}

TEST_F(Ranks, AllGetOneReportOfEveryBadFile) {
  world().on_root([&] {
    fs::remove(folder / "dataset/Shapes/test/0/00000.jpg");
    write_file(folder / "dataset/Shapes/test/3/00019_mask.png", "");
  });
  EXPECT_THAT(input_error([&] { open_split(options, {"test", 16}, world()); }),
              AllOf(HasSubstr("00000.jpg is missing"), HasSubstr("00019_mask.png is empty")));
}

TEST_F(Ranks, ShareTheComparisonWithACopyAndAgreeOnItsOutcome) {
  const auto before = open_split(options, {"test", 16}, world());
  world().on_root([&] {
    fs::copy(options.data_root, folder / "copy", fs::copy_options::recursive);
    const auto image = folder / "copy/Shapes" / before.id(17);
    write_file(image, flat_image(read_image_size(read_file(image), ""), 5));
  });
  options.data_root = folder / "mistyped";
  EXPECT_THAT(input_error([&] { open_split(options, {"test", 16}, world()); }), HasSubstr("--data_root"));
  options.data_root = folder / "copy";
  EXPECT_THAT(pixels_of(open_split(options, {"test", 16}, world()), 17), ::testing::Each(5));
  EXPECT_EQ(files_in(folder / "shards/Shapes/test").size(), 3 + 1 + 1);
}

TEST_F(Ranks, SeparateJobsMayPackTheSameSplitAtOnce) {
  for (int round = 0; round < 5; ++round) {
    options.shard_root = folder / fmt::format("round{}", round);
    world().barrier();
    const auto own = content_of(open_split(options, {"train", 16}, {}));
    EXPECT_EQ(own, content_of(open_split(options, {"train", 16}, world())));
    EXPECT_EQ(files_in(options.shard_root / "Shapes/train").size(), 4 + 1);
  }
}

TEST_F(Ranks, StagedShardsAreCopiedOnceAndReadThere) {
  const auto expected = content_of(open_split(options, {"test", 16}, world()));
  options.stage_root = folder / "local";
  open_split(options, {"test", 16}, world());
  const auto copies = files_in(folder / "local/Shapes/test");
  EXPECT_EQ(copies.size(), 3);
  const auto written = fs::last_write_time(copies[0]);
  const auto staged = open_split(options, {"test", 16}, world());
  world().on_root([&] {
    for (const auto& path : files_in(folder / "shards/Shapes/test")) fs::resize_file(path, 0);
  });
  EXPECT_EQ(content_of(staged), expected);
  EXPECT_EQ(fs::last_write_time(copies[0]), written);
}

}  // namespace
}  // namespace wsol::test
