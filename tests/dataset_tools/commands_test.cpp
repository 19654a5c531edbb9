#include "shards/fixtures.hpp"
#include "wsol/images/draw.hpp"
#include "wsol/lists/lists.hpp"

namespace wsol::test {
namespace {

using ::testing::ContainsRegex;

class Commands : public ::testing::Test {
 protected:
  std::string succeeds(const std::string& command) const { return run_ok(folder.path(), command); }
  std::string refuses(const std::string& command) const {
    const auto [status, output] = run(folder.path(), command);
    EXPECT_EQ(status, 2) << output;
    return output;
  }
  SplitLists listed(const std::string& split) const { return read_lists(folder / "metadata/Mine" / split, 9, false); }
  void add_image(const std::string& id) const { write_file(folder / "dataset/Mine" / id, flat_image({40, 30}, 0)); }

  TemporaryFolder folder;
};

TEST_F(Commands, DemoPackInfoVerifyAndPrune) {
  succeeds("wsol_data demo --train_images 9 --val_images 4 --test_images 8 && wsol_data pack --dataset shapesmasks");
  EXPECT_THAT(succeeds("wsol_data info --dataset ShapesMasks"),
              ContainsRegex("train +9 +4 +2-3 .*none +no +1 original"));
  EXPECT_THAT(refuses("wsol_data verify --dataset Shapes"), HasSubstr("there are no shards"));
  EXPECT_EQ(occurrences(succeeds("wsol_data verify --dataset ShapesMasks"), "every checksum is right"), 3);
  const auto shard = files_in(folder / "shards/ShapesMasks/val").front();
  flip_byte(shard, fs::file_size(shard) - 20'000);
  EXPECT_THAT(refuses("mpirun -np 2 wsol_data verify --dataset ShapesMasks"),
              HasSubstr(shard.filename().string() + " is damaged: the checksum of val/3/00003.jpg"));

  replace_in_file(folder / "metadata/ShapesMasks/val/class_labels.txt", ",0", ",1");
  EXPECT_THAT(succeeds("wsol_data pack --dataset ShapesMasks"), HasSubstr("1 unused file"));
  EXPECT_TRUE(fs::exists(shard));
  succeeds("wsol_data pack --dataset ShapesMasks --prune && wsol_data verify --dataset ShapesMasks");
  EXPECT_FALSE(fs::exists(shard));
}

TEST_F(Commands, TheContactSheetsBoxHoldsTheShape) {
  const auto options = small_shapes(folder.path());
  succeeds(
      "head -n 1 metadata/Shapes/val/image_ids.txt > ids && mv ids metadata/Shapes/val/image_ids.txt\n"
      "wsol_data info --dataset Shapes --split val --contact_sheet sheet.png");
  const auto sheet = decode_image(read_file(folder / "sheet.png"), "");
  // The photograph keeps its proportions, in the middle of a square.
  const auto size = open_split(options, {"val", map_side}, {}).image_size(0);
  const auto on_sheet = [&](int place, int side) {
    const double length = 1.0 * map_side * side / std::max(size.width, size.height);
    return 4 + static_cast<int>(((map_side - length) / 2) + ((place + 1) * length / map_side));
  };
  const auto at = [&](int x, int y) {
    const auto* rgb = reinterpret_cast<const std::uint8_t*>(
        &sheet.pixels[(on_sheet(y, size.height) * sheet.size.width) + on_sheet(x, size.width)]);
    return Rgb{rgb[0], rgb[1], rgb[2]};
  };
  const auto box = open_split(options, {"val"}, {}).boxes(0).front();
  EXPECT_EQ(at(box.x0, box.y0), truth_colour);
  const auto middle = at((box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2);
  EXPECT_GT(middle[0], 2 * middle[1]);  // Class 0 is red.
}

TEST_F(Commands, VerifyComparesWithTheSources) {
  small_shapes(folder.path());
  EXPECT_THAT(succeeds("wsol_data pack --dataset Shapes && wsol_data verify --dataset Shapes"),
              HasSubstr("the lists and images are as they were packed"));
  std::ofstream(folder / "dataset/Shapes/train/1/00029.png", std::ios::app) << ' ';
  EXPECT_THAT(refuses("mpirun -np 2 wsol_data verify --dataset Shapes"), HasSubstr("00029.png has changed"));
  EXPECT_THAT(succeeds("wsol_data pack --dataset Shapes && rm -r dataset && wsol_data verify --dataset Shapes"),
              HasSubstr("the images are not there to compare"));
}

TEST_F(Commands, NoneReplacesAUsersFile) {
  small_shapes(folder.path());
  add_image("a/1.png");
  write_file(folder / "photo.png", flat_image({9, 9}, 0));
  write_file(folder / "metadata/Mine/val/localization.txt", "drawn over many days");
  write_file(folder / "theirs/Shapes/val/image_ids.txt", "circle/1.jpg");
  const std::string sheet = "wsol_data info --dataset Shapes --sheet_images 2 --contact_sheet ";
  succeeds("ln -s dataset/Shapes link && " + sheet + "sheet.png && " + sheet + "sheet.png");
  const std::string state = "find dataset metadata theirs photo.png -type f | sort | xargs cksum";
  const auto before = succeeds(state);
  EXPECT_THAT(refuses(sheet + "link/val/0/00000.jpg"), HasSubstr("would replace a file in"));
  EXPECT_THAT(refuses(sheet + "photo.png"), HasSubstr("no contact sheet"));
  EXPECT_THAT(refuses("wsol_data lists --dataset Mine"), HasSubstr("localization.txt"));
  EXPECT_THAT(refuses("wsol_data demo --metadata_root theirs"), HasSubstr("circle/1.jpg"));
  EXPECT_EQ(succeeds(state), before);
}

TEST_F(Commands, PackReportsTheBadImagesOfAllSplitsAtOnce) {
  small_shapes(folder.path());
  EXPECT_THAT(
      refuses(
          "rm -r dataset/Shapes/train dataset/Shapes/test/0/00004.jpg; mpirun -np 2 wsol_data pack --dataset Shapes"),
      AllOf(HasSubstr("train: 30 bad files"), HasSubstr("and 10 more"), HasSubstr("00004.jpg is missing")));
  EXPECT_EQ(occurrences(read_file(folder / "shards/Shapes/train/bad_files.txt"), "is missing"), 30);
}

TEST_F(Commands, PackingOnAFullDiskFailsCleanly) {
  small_shapes(folder.path());
  const auto [status, output] = run(folder.path(), "trap '' XFSZ; ulimit -f 8; wsol_data pack --dataset Shapes");
  EXPECT_EQ(status, 1) << output;
  EXPECT_THAT(output, HasSubstr("error: cannot write shards/Shapes/train/000"));
  EXPECT_THAT(files_in(folder / "shards/Shapes/train"), ElementsAre());
}

TEST_F(Commands, ADiskThatFillsAtAnyPointOfTheIndexFailsCleanly) {
  small_shapes(folder.path());
  const auto index = folder / "shards/Shapes/val/index-original.h5";
  const std::string pack = "wsol_data pack --dataset Shapes --split val";
  succeeds(pack);
  const auto bytes = fs::file_size(index);
  fs::remove(index);
  for (std::size_t blocks = 1; blocks * 1024 < bytes; ++blocks) {
    const auto [status, output] = run(folder.path(), fmt::format("trap '' XFSZ; ulimit -f {}; {}", blocks, pack));
    EXPECT_EQ(status, 1) << output;
    EXPECT_THAT(output, AllOf(HasSubstr("error: cannot write"), Not(HasSubstr("highfive"))));
    EXPECT_EQ(files_in(index.parent_path()).size(), 1);
  }
}

TEST_F(Commands, PackingGoesOnAfterAKill) {
  generate_shapes(roots_in(folder.path()), {.train_images = 400, .val_images = 0, .test_images = 0, .image_side = 16});
  const auto output = succeeds(R"(set -e; shopt -s nullglob
      pack="wsol_data pack --dataset Shapes --storage resized --images_per_shard 4 --workers 1"
      $pack & until found=(shards/*/*/002*.h5); ((${#found[@]})); do kill -0 $!; done
      kill -KILL $!; wait || true
      ! test -e shards/Shapes/train/index-resized256.h5 || exit 1
      $pack --prune; $pack --shard_root whole > /dev/null; diff -r shards whole)");
  EXPECT_THAT(output, ContainsRegex(", [0-9]{1,2} of 100 shards to write"));
}

}  // namespace
}  // namespace wsol::test
