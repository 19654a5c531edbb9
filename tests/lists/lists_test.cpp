#include "wsol/lists/lists.hpp"

#include <map>

#include "shards/fixtures.hpp"
#include "wsol/core/flags.hpp"

namespace wsol::test {
namespace {

using Files = std::map<std::string, std::string>;

const Files clean{{"image_ids", "a/1.jpg\nb 2.jpg"},
                  {"class_labels", "a/1.jpg,0\nb 2.jpg,3"},
                  {"image_sizes", "a/1.jpg,500,335\nb 2.jpg,100,200"},
                  {"localization", "a/1.jpg,60,27,385,331\nb 2.jpg,0,0,100,200\na/1.jpg,1,2,3,4"}};

/// The clean lists, with these files in place of theirs.
SplitLists read_with(Files files, bool needs_truth = true) {
  const TemporaryFolder folder;
  files.insert(clean.begin(), clean.end());
  for (const auto& [name, text] : files) write_file(folder / (name + ".txt"), text);
  return read_lists(folder.path(), 4, needs_truth);
}

DataOptions official(const std::string& name) {
  return {.dataset_name = name,
          .data_root = "absent",
          .metadata_root = data_folder() / "data/official/metadata",
          .shard_root = "absent"};
}

TEST(Lists, ReadsEveryColumn) {
  const auto lists = read_with({});
  EXPECT_EQ(lists.ids[1], "b 2.jpg");
  EXPECT_THAT(lists.labels, ElementsAre(0, 3));
  EXPECT_THAT(lists.sizes, ElementsAre(ImageSize{500, 335}, ImageSize{100, 200}));
  EXPECT_THAT(lists.boxes, ElementsAre(Box{60, 27, 385, 331}, Box{1, 2, 3, 4}, Box{0, 0, 100, 200}));
  EXPECT_THAT(lists.truth_ends, ElementsAre(2, 3));
}

TEST(Lists, ReadLikeCleanOnesHoweverTheyWereSaved) {
  const std::vector<Files> variants{
      {{"image_ids",
        "\xEF\xBB\xBF"
        "a/1.jpg\r\n\r\n  b 2.jpg \r\n\r\n"}},
      {{"image_ids", "Image ID\ra/1.jpg\rb 2.jpg\r"}},
      {{"class_labels", "id,label\n\"b 2.jpg\",\"3\"\n,,\na/1.jpg , 0.0,,\nother.jpg,2"}},
      {{"class_labels", "a/1.jpg;0\nb 2.jpg;3"}, {"image_sizes", "a/1.jpg\t500\t335\nb 2.jpg\t100\t200"}},
      {{"class_labels", "photo,species\na/1.jpg,0\nb 2.jpg,3\n"}},
      {{"image_sizes", "image_id,width,height\na/1.jpg,5e2,335.00\nb 2.jpg,\t100,200"}},
      {{"localization",
        "id,x0,y0,x1,y1\r\na/1.jpg, 60.0, 27.0, 385.0, 331.0\r\na/1.jpg,1,2,3,4\r\nb 2.jpg,0,0,100,200"}}};
  for (const auto& files : variants)
    EXPECT_EQ(read_with(files).digest(), read_with({}).digest()) << files.begin()->second;
}

TEST(Lists, FaultsNameFileAndLine) {
  struct Case {
    std::string file;
    std::string text;
    std::string message;
  };
  const std::vector<Case> cases{
      {"image_ids", "a/1.jpg\n\nb 2.jpg\na/1.jpg", "image_ids.txt:4: a/1.jpg is a duplicate of line 1"},
      {"image_ids", std::string("\xFF\xFEz\0", 4), "image_ids.txt is UTF-16"},
      {"image_ids", "\n", "image_ids.txt lists no images"},
      {"image_ids", "image_a\na/1.jpg", "image_ids.txt:1: image_a has no label"},
      {"image_ids", "a/1.jpg\na/../../x.jpg", "image_ids.txt:2: 'a/../../x.jpg' is not a path inside"},
      {"image_ids", "/x.jpg", "image_ids.txt:1: '/x.jpg' is not a path inside"},
      {"class_labels", "a/1.jpg,0\r\nb 2.jpg,4", "class_labels.txt:2: label 4 is out of range; expected 0 to 3"},
      {"class_labels", "a/1.jpg,-1", "class_labels.txt:1: label -1 is out of range"},
      {"class_labels", "a/1.jpg,bird", "class_labels.txt:1: label 'bird' is not a whole number"},
      {"class_labels", "a/1.jpg,0\na/1.jpg,1", "class_labels.txt:2: a/1.jpg is a duplicate"},
      {"class_labels", "a/1.jpg 0", "class_labels.txt:1: 'a/1.jpg 0' has 1 comma-separated field; expected id,label"},
      {"image_sizes", "a/1.jpg,500,335", "image_ids.txt:2: b 2.jpg has a box but no size"},
      {"image_sizes", "a/1.jpg,0,335", "image_sizes.txt:1: width 0 is out of range"},
      {"image_sizes", "a/1.jpg,335,500", "localization.txt:1: box 60,27,385,331 reaches far outside"},
      {"localization", "a/1.jpg,60,27,12,331",
       "localization.txt:1: box 60,27,12,331 has x1 < x0; expected id,x0,y0,x1,y1"},
      {"localization", "a/1.jpg,0,0,0,0", "localization.txt:1: box 0,0,0,0 would match a blank map"},
      {"localization", "a/1.jpg,0,0,1,1", "localization.txt:1: box 0,0,1,1 would match a blank map"},
      {"localization", "a/1.jpg,0.1,0.1,0.5,0.5", "localization.txt:1: x0 '0.1' is not a whole number"},
      {"localization", "a/1.jpg,1,2,3,4\nb 2.jpg,,,,", "localization.txt:2: b 2.jpg has no box or mask"},
      {"localization", "a/1.jpg,m.png,\nb 2.jpg", "localization.txt:2: 'b 2.jpg' has 1 comma-separated field"},
      {"localization", "a/1.jpg,1,2,3,4", "image_ids.txt:2: b 2.jpg has no box or mask"},
      {"localization", "a/1.jpg,1,2,3,4\nb 2.jpg,m.png,", "localization.txt:2: 'b 2.jpg,m.png' has 2"},
      {"localization", "a/1.jpg,../m.png,", "localization.txt:1: '../m.png' is not a path inside"},
      {"localization", "a/1.jpg,m.png,i.png\nb 2.jpg,m.png,\na/1.jpg,n.png,j.png",
       "localization.txt:3: a/1.jpg already"}};
  for (const auto& [file, text, message] : cases) {
    EXPECT_THAT(input_error([&] { read_with({{file, text}}); }), HasSubstr(message));
  }
}

TEST(Lists, FractionalCornersAreScaledFirstAndTruncatedThen) {
  const TemporaryFolder folder;
  const auto lists = read_with({{"localization", "a/1.jpg,60,27,385,331\nb 2.jpg,0.9,1.8,50.99,199.5"}});
  EXPECT_THAT(scaled_boxes(lists, 1), ElementsAre(Box{2, 2, 114, 223}));
  EXPECT_NE(lists.digest(), read_with({{"localization", "a/1.jpg,60,27,385,331\nb 2.jpg,0,1,50,199"}}).digest());
  write_lists(lists, folder / "metadata/Mine/test");
  write_file(folder / "dataset/Mine/a/1.jpg", flat_image({500, 335}, 0));
  write_file(folder / "dataset/Mine/b 2.jpg", flat_image({100, 200}, 0));
  EXPECT_EQ(open_split(roots_in(folder.path(), "Mine"), {"test", 8}, {}).boxes(1), scaled_boxes(lists, 1));
}

TEST(Lists, TrainNeedsNeitherTruthNorSizes) {
  EXPECT_EQ(read_with({{"image_sizes", ""}, {"localization", ""}}, false).truth_kind, TruthKind::none);
}

TEST(Lists, WrittenListsReadBack) {
  const TemporaryFolder folder;
  const Files masks{{"localization", "a/1.jpg,\"m,1.png\",i.png\na/1.jpg,n.png,\nb 2.jpg,o.png"},
                    {"image_ids_proxy", "b 2.jpg"}};
  for (const auto& lists :
       {read_with(masks), read_with({{"localization", "a/1.jpg,,\nb 2.jpg,,i.png"}}), read_with({})}) {
    write_lists(lists, folder.path());
    EXPECT_EQ(read_lists(folder.path(), 4, true).digest(), lists.digest());
  }
}

TEST(Lists, OfficialDigestIgnoresOrderAndNothingElse) {
  const auto digest = read_with({}).unordered_digest();
  EXPECT_EQ(read_with({{"image_ids", "b 2.jpg\na/1.jpg"}}).unordered_digest(), digest);
  for (const auto& change : Files{{"image_ids", "a/1.jpg"},
                                  {"class_labels", "a/1.jpg,3\nb 2.jpg,0"},
                                  {"image_sizes", "a/1.jpg,501,335\nb 2.jpg,100,200"},
                                  {"localization", "a/1.jpg,60,27,385,331\nb 2.jpg,0,0,100,200"}}) {
    EXPECT_NE(read_with({change}).unordered_digest(), digest) << change.first;
  }
}

TEST(Lists, BoxesAreScaledAndNeedNeitherImagesNorShards) {
  const TemporaryFolder folder;
  write_lists(read_with({}), folder / "metadata/Mine/test");
  const auto split = open_split(roots_in(folder.path(), "mINE"), {"test"}, {});
  EXPECT_EQ(split.dataset(), "Mine");
  EXPECT_THAT(split.boxes(0), ElementsAre(Box{26, 18, 172, 221}, Box{0, 1, 1, 2}));
  EXPECT_EQ(split.class_count(), 4);
  EXPECT_FALSE(split.is_official());
  EXPECT_FALSE(fs::exists(folder / "shards"));
  EXPECT_THAT(input_error([&] { open_split(roots_in(folder.path(), "Mina"), {"test"}, {}); }),
              HasSubstr("did you mean Mine?"));
  EXPECT_EQ(canonical_dataset_name({"imagenet"}), "ILSVRC");
}

TEST(Lists, OfficialSplitsAreRecognised) {
  WSOL_NEEDS_TEST_DATA();
  for (const auto& [name, split] :
       {std::pair("cub", "train"), {"cub", "val"}, {"cub", "test"}, {"ImageNet", "val"}, {"ImageNet", "test"}}) {
    EXPECT_TRUE(open_split(official(name), {split}, {}).is_official()) << name << split;
  }
  auto sample = official("CUB");
  sample.metadata_root = data_folder() / "data/sample/metadata";
  EXPECT_FALSE(open_split(sample, {"test"}, {}).is_official());
  EXPECT_EQ(open_split(sample, {"test"}, {}).class_count(), 200);
}

TEST(Sampling, FiveOfEachOfficialCubClassAre998WithAWarning) {
  WSOL_NEEDS_TEST_DATA();
  ::testing::internal::CaptureStderr();
  const auto drawn = sample_per_class(open_split(official("CUB"), {"val"}, {}), 5, 0);
  EXPECT_EQ(drawn.size(), 998);
  EXPECT_FALSE(drawn.is_official());
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr("has only 3"));
}

TEST(Sampling, IsSeededAndInListOrder) {
  const TemporaryFolder folder;
  const auto options = small_shapes(folder.path());
  const auto split = open_split(options, {"train"}, {});
  const auto drawn = sample_per_class(split, 2, 7);
  std::vector<int> counts(4);
  std::vector<std::string_view> numbers;
  for (std::int64_t image = 0; image < drawn.size(); ++image) {
    ++counts[drawn.label(image)];
    numbers.push_back(drawn.id(image).substr(8));
  }
  EXPECT_THAT(counts, ElementsAre(2, 2, 2, 2));
  EXPECT_TRUE(std::ranges::is_sorted(numbers));
  EXPECT_EQ(sample_per_class(split, 2, 7).fingerprint(), drawn.fingerprint());
  EXPECT_NE(sample_per_class(split, 2, 8).fingerprint(), drawn.fingerprint());
  EXPECT_EQ(sample_per_class(split, 100, 7).fingerprint(), split.fingerprint());

  EXPECT_EQ(open_split(options, {.name = "train", .proxy = true}, {}).size(), 4);
  write_file(folder / "metadata/Shapes/train/image_ids_proxy.txt", split.id(5));
  EXPECT_EQ(open_split(options, {.name = "train", .side = 16, .proxy = true}, {}).fingerprint(),
            split.select({5}).fingerprint());
}

TEST(DataOptions, FlagsRoundTrip) {
  DataOptions from{"CUB", "d", "m", "", "s", 3, "resized", 7, "stage"};
  DataOptions to;
  Flags from_flags;
  Flags to_flags;
  from.add_flags(from_flags);
  to.add_flags(to_flags);
  to_flags.apply(from_flags.values());
  EXPECT_EQ(to_flags.values(), from_flags.values());
  EXPECT_EQ(to.storage, "resized");
}

}  // namespace
}  // namespace wsol::test
