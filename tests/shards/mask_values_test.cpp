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

TEST_F(MaskValues, ATrimapIsNotReadAsBinaryWithoutAWord) {
  save("a", {1, 2, 3, 0});
  for (int opening = 0; opening < 2; ++opening) {
    ::testing::internal::CaptureStderr();
    EXPECT_EQ(open().origin().settings().at("masks_not_binary"), "1");
    EXPECT_THAT(::testing::internal::GetCapturedStderr(), AllOf(HasSubstr("x.jpg"), HasSubstr("--mask_foreground")));
  }
  EXPECT_THAT(quarters(), ElementsAre(1, 1, 1, 0));
  save("a", {7, 7, 0, 0});
  EXPECT_FALSE(open().origin().settings().contains("masks_not_binary"));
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
