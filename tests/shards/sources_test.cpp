// Shards against sources that have changed, moved or gone since they were packed.
#include "shards/fixtures.hpp"
#include "wsol/core/checksum.hpp"
#include "wsol/lists/listed_split.hpp"
#include "wsol/shards/maintenance.hpp"

namespace wsol::test {
namespace {

using ::testing::Each;
using ::testing::IsEmpty;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;

/// A file of one grey level, whose length does not depend on the level.
std::string bitmap(ImageSize size, int level) { return flat_image(size, level, ".bmp"); }

/// As `cp -p` does: the file keeps its length, its inode and its time of modification.
void rewrite_in_place(const fs::path& path, const std::string& content) {
  const auto written = fs::last_write_time(path);
  ASSERT_EQ(content.size(), fs::file_size(path));
  std::ofstream(path, std::ios::binary) << content;
  fs::last_write_time(path, written);
}

class Sources : public ::testing::Test {
 protected:
  Sources() { write_file(image, bitmap(size, 10)); }

  Split open(int side = 16) const { return open_split(options, {"test", side}, {}); }
  std::string refusal(int side = 16) const {
    return input_error([&] { open(side); });
  }
  void shell(const std::string& command) const { run_ok(folder.path(), command); }

  TemporaryFolder folder;
  DataOptions options = small_shapes(folder.path(), TruthKind::masks);
  fs::path shards = folder / "shards/Shapes/test";
  fs::path labels = folder / "metadata/Shapes/test/class_labels.txt";
  fs::path image = folder / "dataset/Shapes/test/3/00011.jpg";
  ImageSize size = read_image_size(read_file(image), "");
};

TEST_F(Sources, AnImageOfTheSameLengthAndTimeIsNoticedInEitherStorage) {
  int level = 10;
  for (const char* storage : {"original", "resized"}) {
    options.storage = storage;
    const auto before = open();
    const auto unused = unused_shards(shards).size();
    rewrite_in_place(image, bitmap(size, ++level));
    const auto after = open();
    EXPECT_THAT(pixels_of(after, 11), Each(level));
    EXPECT_EQ(after.fingerprint(), before.fingerprint());
    EXPECT_NE(after.image_fingerprint(), before.image_fingerprint());
    EXPECT_EQ(after.select({10}).image_fingerprint(), before.select({10}).image_fingerprint());
    EXPECT_GT(unused_shards(shards).size(), unused);
  }
}

TEST_F(Sources, TheImageFingerprintDoesNotDependOnHowTheyWerePacked) {
  const auto expected = open().image_fingerprint();
  ASSERT_TRUE(expected);
  EXPECT_EQ(open(0).image_fingerprint(), std::nullopt);
  options.shard_root = folder / "other";
  options.storage = "resized";
  options.images_per_shard = 3;
  EXPECT_EQ(open().image_fingerprint(), expected);
  EXPECT_EQ(open().select({11}).content(0), checksum(read_file(image)));
}

TEST_F(Sources, AnEqualCopyIsComparedOnceAndNotPackedAgain) {
  open();
  const auto files = files_in(shards);
  shell("cp -r dataset copy");
  options.data_root = folder / "copy";
  EXPECT_THAT(open().origin().settings(),
              UnorderedElementsAre(Pair("read_from", "shards, compared with their sources"),
                                   Pair("metadata_root", folder / "metadata"), Pair("data_root", folder / "copy"),
                                   Pair("mask_root", folder / "copy"), Pair("shard_root", folder / "shards")));
  EXPECT_EQ(files_in(shards), files);
  ::testing::internal::CaptureStdout();
  open();
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "");
}

TEST_F(Sources, ACopyThatLacksAFileIsRefused) {
  const auto expected = content_of(open());
  shell("cp -r dataset copy && rm copy/Shapes/test/1/00017.jpg");
  options.data_root = folder / "copy";
  EXPECT_THAT(refusal(), HasSubstr("copy/Shapes/test/1/00017.jpg is missing"));
  shell("rm copy/Shapes/test/0/00000_mask.png");
  EXPECT_THAT(refusal(0), HasSubstr("00000_mask.png is missing"));
  options.data_root = folder / "dataset";
  EXPECT_EQ(content_of(open()), expected);
}

TEST_F(Sources, AMistypedRootIsRefused) {
  open();
  const auto right = options;
  for (const auto& [root, flag] : {std::pair(&DataOptions::data_root, "--data_root"),
                                   {&DataOptions::metadata_root, "--metadata_root"},
                                   {&DataOptions::mask_root, "--mask_root"}}) {
    options = right;
    options.*root = folder / "mistyped";
    EXPECT_THAT(refusal(), AllOf(HasSubstr("mistyped"), HasSubstr("still there"), HasSubstr(flag)));
  }
  EXPECT_THAT(refusal(0), HasSubstr("--mask_root"));
}

TEST_F(Sources, AMovedRootIsFollowed) {
  open();
  shell("mv dataset moved");
  options.data_root = folder / "moved";
  EXPECT_FALSE(open().origin().is_from_shards_alone());
  options.data_root = folder / "dataset";
  EXPECT_THAT(refusal(), HasSubstr((folder / "moved").string()));
}

TEST_F(Sources, ShardsAloneServeAndSaySo) {
  const auto expected = content_of(open());
  const auto right = options;
  options.data_root = DataOptions().data_root;  // The flag is left out.
  EXPECT_EQ(open().origin().settings().at("not_compared"), "images masks");
  options = right;
  shell("rm dataset/Shapes/test/*/*[0-9].*");
  EXPECT_EQ(open().origin().settings().at("not_compared"), "images");
  EXPECT_FALSE(open(0).origin().is_from_shards_alone());
  shell("rm -r dataset metadata");
  EXPECT_EQ(content_of(open()), expected);
  EXPECT_THAT(open().origin().settings(),
              UnorderedElementsAre(Pair("read_from", "shards alone"), Pair("not_compared", "lists images masks"),
                                   Pair("shard_root", folder / "shards")));
}

TEST_F(Sources, ImagesAreComparedWhenOnlyTheListsAreGone) {
  open();
  shell("rm -r metadata");
  rewrite_in_place(image, bitmap(size, 20));
  EXPECT_THAT(refusal(), AllOf(HasSubstr("00011.jpg has changed"), HasSubstr("needs the lists")));
}

TEST_F(Sources, ShardsOfEarlierImagesAreNotUsedOnceTheImagesAreGone) {
  options.storage = "resized";
  open();
  rewrite_in_place(image, bitmap(size, 20));
  options.storage = "original";
  open();
  shell("rm -r dataset");
  options.storage = "auto";
  EXPECT_THAT(pixels_of(open(), 11), Each(20));
}

TEST_F(Sources, TheOnlyCopyOfTheImagesSurvivesAnEditOfTheLists) {
  const auto expected = content_of(open());
  const auto original = read_file(labels);
  shell("rm dataset/Shapes/test/*/*[0-9].*");
  replace_in_file(labels, ",0\n", ",2\n");
  EXPECT_EQ(open(0).label(0), 2);
  EXPECT_THAT(refusal(), HasSubstr("00000.jpg is missing"));
  EXPECT_THAT(unused_shards(shards), IsEmpty());
  write_file(labels, original);
  EXPECT_EQ(content_of(open()), expected);
  shell("rm -r metadata dataset");
  EXPECT_EQ(open(0).label(0), 0);
}

TEST_F(Sources, ANewClassInAnotherSplitNeedsNoImages) {
  options.storage = "resized";
  const auto expected = content_of(open());
  options.storage = "auto";
  shell("rm -r dataset");
  replace_in_file(folder / "metadata/Shapes/val/class_labels.txt", ",3\n", ",8\n");
  EXPECT_EQ(open().class_count(), 9);
  EXPECT_EQ(content_of(open()), expected);
}

TEST_F(Sources, ClassNamesFollowTheirFileAndOutliveIt) {
  EXPECT_THAT(open().class_names(), ElementsAre("0", "1", "2", "3"));  // The folders' names.
  replace_in_file(labels, ",0\n", ",2\n");
  EXPECT_THAT(open().class_names(), IsEmpty());
  write_file(folder / "metadata/Shapes" / class_names_file, "\xEF\xBB\xBFred\r\ngreen, light\r\nblue\r\nyellow\r\n");
  open();
  shell("rm -r metadata");
  EXPECT_THAT(open().class_names(), ElementsAre("red", "green, light", "blue", "yellow"));
}

TEST_F(Sources, VerifyNamesEveryDifferenceAndWritesNothing) {
  open();
  const auto index = shards / "index-original.h5";
  const auto bytes = read_file(index);
  EXPECT_THAT(verify_sources(options, "test", index, {}).differences, IsEmpty());
  rewrite_in_place(image, bitmap(size, 20));
  shell("cd dataset/Shapes/test && rm 0/00004.jpg && cp 0/00000_ignore.png 0/00000_mask.png");
  replace_in_file(labels, ",0\n", ",2\n");
  EXPECT_THAT(verify_sources(options, "test", index, {}).differences,
              ElementsAre(HasSubstr("00004.jpg is missing"), HasSubstr("00011.jpg has changed"),
                          HasSubstr("00000_mask.png has changed"), HasSubstr("the lists in")));
  EXPECT_TRUE(read_file(index) == bytes);
}

TEST_F(Sources, ReadingGivesWhatPackingWouldAndWritesNothing) {
  const auto expect_as_packed = [&](int side) {
    const std::string state = "find . -printf '%p %s %T@\\n' | sort";
    const auto before = run_ok(folder.path(), state);
    const auto read = read_split(options, {"test", side}, {});
    EXPECT_EQ(run_ok(folder.path(), state), before);
    const auto packed = open(side);
    EXPECT_EQ(read.fingerprint(), packed.fingerprint());
    EXPECT_EQ(read.image_fingerprint(), packed.image_fingerprint());
    EXPECT_EQ(read.mask(11), packed.mask(11));
    if (side > 0) {
      EXPECT_EQ(content_of(read), content_of(packed));
    }
  };
  expect_as_packed(0);
  expect_as_packed(16);
  options.mask_foreground = {0};
  rewrite_in_place(image, bitmap(size, 20));
  expect_as_packed(16);
  shell("cp -r dataset copy");
  options.data_root = folder / "copy";
  expect_as_packed(16);
  shell("rm -r copy metadata");
  expect_as_packed(16);
}

TEST_F(Sources, ASplitThatWasRemovedStaysRemoved) {
  const auto expected = content_of(open());
  shell("mv metadata/Shapes/test test_lists");
  EXPECT_FALSE(has_split(options, "test"));
  for (const int side : {0, 16}) EXPECT_THAT(refusal(side), HasSubstr("Shapes has no test split"));
  options.metadata_root = folder / "mistyped";
  EXPECT_THAT(refusal(), HasSubstr("correct --metadata_root"));
  options.metadata_root = folder / "metadata";
  open_split(options, {"train", 16}, {});
  shell("mv metadata all_lists");
  EXPECT_TRUE(has_split(options, "train"));
  EXPECT_FALSE(has_split(options, "test"));
  EXPECT_THAT(refusal(), HasSubstr("Shapes test has no list"));
  shell("mv all_lists metadata && mv test_lists metadata/Shapes/test && rm dataset/Shapes/test/*/*[0-9].*");
  EXPECT_EQ(content_of(open()), expected);
}

TEST_F(Sources, ATestSplitThatListsAnImageOfTrainIsRefused) {
  shell(
      "for list in image_ids class_labels; do head -n 1 metadata/Shapes/test/$list.txt >> "
      "metadata/Shapes/train/$list.txt; done");
  for (const int side : {0, 16}) EXPECT_THAT(refusal(side), HasSubstr("image_ids.txt:31: test/0/00000.jpg is also in"));
}

/// These shards hold a dark image of 12 bits, an empty mask for one of 16 bits, and a trimap taken as binary.
TEST(ShardsOfAnEarlierVersion, AreCorrectedWhereTheyAreWrongOrElseRefused) {
  const TemporaryFolder folder;
  fs::copy(source_folder() / "tests/shards/earlier", folder.path(), fs::copy_options::recursive);
  auto options = roots_in(folder.path(), "Old");
  options.storage = "resized";
  const auto open = [&](const char* split) { return open_split(options, {split, 2}, {}); };
  // In the place where they were packed, the files would still have the stamps that the indexes hold.
  EXPECT_EQ(read_index(folder / "shards/Old/val/index-resized2.h5").stamps.at(0), SourceStamps());
  EXPECT_THAT(pixels_of(open("train"), 0, 2), Each(255));
  EXPECT_EQ(std::ranges::count(open("val").mask(0), mask_foreground), map_pixels / 2);
  EXPECT_THAT(input_error([&] { open("test"); }), HasSubstr("has the values 0, 1, 2"));
  fs::remove_all(options.data_root);
  fs::remove_all(options.metadata_root);
  options.data_root = DataOptions().data_root;
  options.metadata_root = DataOptions().metadata_root;
  EXPECT_THAT(input_error([&] { open("test"); }), HasSubstr("packed without --mask_foreground"));
}

/// Links to a few files make a large split.
TEST(LargeSources, AreComparedWhole) {
  const TemporaryFolder folder;
  auto options = roots_in(folder.path(), "Large");
  const auto root = folder / "dataset/Large";
  constexpr int images_per_folder = 101;
  for (int image = 0; image < images_per_folder; ++image)
    write_file(root / fmt::format("0/{}.png", image), flat_image({1, 1}, 1));
  write_file(root / "own/a.bmp", bitmap({1, 1}, 1));
  write_file(root / "own/b.bmp", bitmap({1, 1}, 1));
  SplitLists lists;
  for (int copy = 0; copy < 1000; ++copy) {
    if (copy > 0) fs::create_directory_symlink("0", root / fmt::to_string(copy));
    for (int image = 0; image < images_per_folder; ++image) lists.ids.push_back(fmt::format("{}/{}.png", copy, image));
  }
  for (const char* id : {"own/a.bmp", "own/b.bmp"}) lists.ids.push_back(id);
  lists.labels.resize(lists.size());
  lists.sizes.resize(lists.size());
  write_lists(lists, folder / "metadata/Large/train");
  options.images_per_shard = 4096;
  const SplitRequest request{"train", 1};
  const auto last = lists.size() - 1;
  EXPECT_THAT(pixels_of(open_split(options, request, {}), last, 1), Each(1));
  rewrite_in_place(root / "own/b.bmp", bitmap({1, 1}, 3));
  EXPECT_THAT(pixels_of(open_split(options, request, {}), last, 1), Each(3));
  fs::remove(root / "own/a.bmp");
  EXPECT_THAT(input_error([&] { open_split(options, request, {}); }), HasSubstr("a.bmp is missing"));
  fs::remove_all(root);
  EXPECT_TRUE(open_split(options, request, {}).origin().is_from_shards_alone());
}

}  // namespace
}  // namespace wsol::test
