#include <cmath>
#include <numeric>

#include "shards/fixtures.hpp"

namespace wsol::test {
namespace {

/// A split of one image, whose masks are 2 x 2.
class MaskValues : public ::testing::Test {
 protected:
  MaskValues() {
    write_file(lists / "image_ids.txt", "x.jpg");
    write_file(lists / "class_labels.txt", "x.jpg,0");
    write_file(lists / "localization.txt", "x.jpg,a,");
  }

  void save(const char* name, std::vector<std::uint8_t> values) const {
    write_file(folder / "dataset/M" / name, encode_image(values, {2, 2}, ".png"));
  }
  Split open() const { return open_split(options, {"val"}, {}); }
  std::vector<int> quarters(std::int64_t image = 0) const {
    const auto mask = open().mask(image);
    return {mask[0], mask[map_side - 1], mask[map_pixels - map_side], mask[map_pixels - 1]};
  }

  TemporaryFolder folder;
  DataOptions options = roots_in(folder.path(), "M");
  fs::path lists = folder / "metadata/M/val";
};

TEST_F(MaskValues, SeveralValuesAreRefusedUntilTheRuleIsGiven) {
  save("a", {1, 2, 2, 0});
  const auto names_cause_and_remedy = AllOf(HasSubstr("M/a has the values 0, 1, 2"), HasSubstr("--mask_foreground"));
  EXPECT_THAT(input_error([&] { read_split(options, {"val"}, {}); }), names_cause_and_remedy);
  EXPECT_THAT(input_error([&] { open(); }), names_cause_and_remedy);
  EXPECT_FALSE(fs::exists(folder / "shards/M"));
  save("a", {7, 7, 0, 0});
  EXPECT_THAT(quarters(), ElementsAre(1, 1, 0, 0));
}

TEST_F(MaskValues, TheDatasetsRuleHoldsUnlessAFlagIsGivenAndOutlivesTheLists) {
  save("a", {1, 2, 3, 0});
  write_mask_rule({{1}, {0}}, lists.parent_path());
  EXPECT_THAT(quarters(), ElementsAre(1, 0, 0, 255));
  options.mask_foreground = {2};
  EXPECT_THAT(quarters(), ElementsAre(0, 1, 0, 255));
  options.mask_foreground = {0};
  EXPECT_THAT(quarters(), ElementsAre(0, 0, 0, 1));
  options.mask_foreground = {};
  options.mask_ignore = {3};
  EXPECT_THAT(quarters(), ElementsAre(1, 0, 255, 0));
  options.mask_ignore = {1};
  EXPECT_THAT(input_error([&] { open(); }), HasSubstr("give mask_foreground too"));
  options.mask_ignore = {};
  write_file(lists.parent_path() / mask_rule_file, "\xEF\xBB\xBFmask_foreground = 3, 1\r\n");
  EXPECT_THAT(quarters(), ElementsAre(1, 0, 1, 0));
  for (const char* line : {"mask_foreground = 1.5", "foreground = 1", "mask_ignore = -1"}) {
    write_file(lists.parent_path() / mask_rule_file, line);
    EXPECT_THAT(input_error([&] { open(); }), HasSubstr(mask_rule_file)) << line;
  }
  fs::remove_all(options.metadata_root);
  EXPECT_THAT(quarters(), ElementsAre(1, 0, 1, 0));
  EXPECT_EQ(open().origin().mask_rule, (MaskRule{{1, 3}, {}}));
}

TEST_F(MaskValues, AJpegOfBlackAndWhiteIsExactAndOneWithGreysNeedsARange) {
  std::vector<std::uint8_t> levels(map_pixels);
  TruthMask disc(map_pixels);
  const auto save_disc = [&](int surround) {
    for (int pixel = 0; pixel < map_pixels; ++pixel) {
      const double distance = std::hypot((pixel / map_side) - 100, (pixel % map_side) - 120);
      disc[pixel] = distance < 60 ? mask_foreground : mask_background;
      levels[pixel] = distance < 80 ? surround : 0;
      if (distance < 60) levels[pixel] = 255;
    }
    write_file(folder / "dataset/M/a", encode_image(levels, {map_side, map_side}, ".jpg"));
  };
  save_disc(0);
  EXPECT_TRUE(open().mask(0) == disc);
  options.mask_foreground = {255};
  EXPECT_TRUE(open().mask(0) == disc);
  save_disc(100);
  EXPECT_THAT(input_error([&] { open(); }), HasSubstr("only a range"));
  options.mask_foreground.resize(76);
  std::iota(options.mask_foreground.begin(), options.mask_foreground.end(), 180);
  EXPECT_TRUE(open().mask(0) == disc);
}

TEST_F(MaskValues, BinaryMasksThatGreyWouldHideAreRead) {
  if (std::getenv("WSOL_TEST_PYTHON") == nullptr) GTEST_SKIP() << "WSOL_TEST_PYTHON names no Python with Pillow";
  write_file(folder / "make.py", R"(
import numpy as np
from PIL import Image
values = np.array([[0, 1], [1, 0]])
for name, kind in {"16.png": np.uint16, "16.tif": np.uint16, "32.tif": np.int32, "float.tif": np.float32}.items():
    Image.fromarray(kind(values)).save(name)
image = Image.fromarray(np.uint8(values))
image.putpalette([68, 1, 84, 253, 231, 36])
image.save("palette.png")
)");
  run_ok(folder.path(), "mkdir -p dataset/M && cd dataset/M && \"$WSOL_TEST_PYTHON\" ../../make.py");
  const auto files = files_in(folder / "dataset/M");
  ASSERT_EQ(files.size(), 5);
  for (const auto& file : files) {
    write_file(lists / "localization.txt", "x.jpg," + file.filename().string());
    EXPECT_THAT(quarters(), ElementsAre(0, 1, 1, 0)) << file;
    write_file(lists / "localization.txt", "x.jpg,," + file.filename().string());
    EXPECT_THAT(quarters(), ElementsAre(0, 255, 255, 0)) << file;
  }
}

TEST_F(MaskValues, TheFlagsChooseValuesAndAChangeOfThemIsFollowed) {
  save("a", {1, 2, 3, 0});
  options.mask_ignore = {3};
  EXPECT_THAT(quarters(), ElementsAre(1, 1, 255, 0));
  options.mask_foreground = {1, 0};
  EXPECT_THAT(quarters(), ElementsAre(1, 0, 255, 1));
  EXPECT_EQ(open().origin().settings().at("mask_foreground"), "0 1");
  fs::remove_all(options.data_root);
  EXPECT_THAT(quarters(), ElementsAre(1, 0, 255, 1));
  options.mask_foreground = {3};
  EXPECT_THAT(input_error([&] { open(); }), HasSubstr("3 is in both"));
  fs::remove_all(options.metadata_root);
  options.mask_foreground = {2};
  EXPECT_THAT(input_error([&] { open(); }), HasSubstr("packed with --mask_foreground '0 1'"));
}

TEST_F(MaskValues, AnyInstancesForegroundOverridesWhatIsIgnored) {
  save("a", {1, 3, 3, 2});
  save("b", {3, 1, 2, 2});
  write_file(lists / "localization.txt", "x.jpg,a,\nx.jpg,b,");
  options.mask_foreground = {1};
  options.mask_ignore = {3};
  EXPECT_THAT(quarters(), ElementsAre(1, 1, 255, 0));
}

TEST_F(MaskValues, AnImageWithNoObjectIsAllBackground) {
  save("a", {9, 0, 0, 0});
  write_file(lists / "image_ids.txt", "well.png\nx.jpg");
  write_file(lists / "class_labels.txt", "well.png,0\nx.jpg,1");
  write_file(lists / "localization.txt", "well.png,,\nx.jpg,a,");
  options.images_per_shard = 1;
  EXPECT_THAT(open().mask(0), ::testing::Each(mask_background));
  EXPECT_THAT(quarters(1), ElementsAre(1, 0, 0, 0));
  fs::remove_all(options.data_root);
  EXPECT_TRUE(open().origin().is_from_shards_alone());
}

TEST_F(MaskValues, PalettesColoursAndDepthsAsPillowSavesThem) {
  if (std::getenv("WSOL_TEST_PYTHON") == nullptr) GTEST_SKIP() << "WSOL_TEST_PYTHON names no Python with Pillow";
  write_file(folder / "make.py", R"(
import numpy as np
from PIL import Image
image = Image.fromarray(np.uint8([[0, 1], [15, 255]]))
image.putpalette([(7 * value + 40) % 256 for value in range(768)])
for name in ("png", "gif", "bmp", "tiff"):
    image.save("palette." + name, optimize=False)
for name in ("png", "tiff"):
    Image.fromarray(np.uint16([[0, 1], [300, 1000]])).save("deep." + name)
for name in ("png", "bmp"):
    Image.fromarray(np.uint8([[[0, 0, 0], [1, 0, 0]], [[44, 1, 0], [232, 3, 0]]])).save("colour." + name)
)");
  run_ok(folder.path(), "mkdir -p dataset/M && cd dataset/M && \"$WSOL_TEST_PYTHON\" ../../make.py");
  options.mask_foreground = {15, 300};
  options.mask_ignore = {255, 1000};
  const auto files = files_in(folder / "dataset/M");
  ASSERT_EQ(files.size(), 8);
  for (const auto& file : files) {
    write_file(lists / "localization.txt", "x.jpg," + file.filename().string());
    EXPECT_THAT(quarters(), ElementsAre(0, 0, 1, 255)) << file;
  }
}

}  // namespace
}  // namespace wsol::test
