#include <hwy/targets.h>

#include <cmath>

#include "shards/fixtures.hpp"
#include "wsol/core/random.hpp"
#include "wsol/images/masks.hpp"
#include "wsol/images/orientation.hpp"
#include "wsol/images/png.hpp"
#include "wsol/shards/pictures.hpp"

namespace wsol::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

Bytes noise(ImageSize size) {
  RandomStream random(0, "noise");
  Bytes rgb(std::size_t{3} * size.width * size.height);
  for (auto& value : rgb) value = random.below(256);
  return rgb;
}

Bytes resized(std::string_view file, int side) {
  Bytes rgb(std::size_t{3} * side * side);
  resize_image(decode_image(file, "file"), side, rgb);
  return rgb;
}

int largest_difference(const Bytes& a, const Bytes& b) {
  int largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b.at(i)));
  return largest;
}

/// The definition: resizes the rows of `rgb` with a triangle filter, and transposes.
Bytes plainly_resized(const Bytes& rgb, int width, int side) {
  const int height = static_cast<int>(rgb.size()) / 3 / width;
  const double scale = static_cast<double>(width) / side;
  Bytes out;
  for (int x = 0; x < side; ++x) {
    for (int value = 0; value < 3 * height; ++value) {
      double sum = 0;
      double total = 0;
      for (int from = 0; from < width; ++from) {
        const double weight = std::max(0.0, 1 - (std::abs(from + 0.5 - ((x + 0.5) * scale)) / std::max(scale, 1.0)));
        sum += weight * rgb[(3 * ((value / 3 * width) + from)) + (value % 3)];
        total += weight;
      }
      out.push_back(std::lround(sum / total));
    }
  }
  return out;
}

TEST(Images, EqualPillows) {
  WSOL_NEEDS_TEST_DATA();
  const auto folder = data_folder() / "reference/images";
  int compared = 0;
  for (const auto& path : files_in(folder)) {
    if (fs::is_directory(path)) continue;
    const auto expected = read_file(folder / "expected" / path.filename().replace_extension(".png"));
    EXPECT_EQ(largest_difference(resized(read_file(path), 224), resized(expected, 224)), 0) << path;
    ++compared;
  }
  EXPECT_EQ(compared, 10);
  ASSERT_FALSE(files_in(folder / "bad").empty());
  for (const auto& path : files_in(folder / "bad")) {
    EXPECT_THAT(input_error([&] { decode_image(read_file(path), path.string()); }), HasSubstr(path.string()));
  }
}

TEST(Images, ResizeFollowsTheDefinitionOnEveryInstructionSet) {
  for (const auto& [size, side] : {std::pair(ImageSize{1, 1}, 3), {{37, 5}, 17}, {{70, 131}, 9}, {{16, 33}, 33}}) {
    const auto rgb = noise(size);
    const auto file = encode_image(rgb, size, ".png");
    const auto best = resized(file, side);
    EXPECT_LE(largest_difference(best, plainly_resized(plainly_resized(rgb, size.width, side), size.height, side)), 1);
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(resized(file, side), best) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Images, EveryFormatIsReadByContentAndRefusedWhenTruncated) {
  const auto rgb = noise({40, 40});
  for (const std::string ending : {".png", ".bmp", ".tiff", ".webp", ".jpg", ".gif"}) {
    EXPECT_EQ(read_image_size(encode_image(noise({40, 30}), {40, 30}, ending), "x"), (ImageSize{40, 30})) << ending;
    const auto file = encode_image(rgb, {40, 40}, ending);
    if (ending != ".jpg" && ending != ".gif") {
      EXPECT_EQ(resized(file, 40), rgb) << ending;
    }
    for (const auto length : {std::size_t{9}, file.size() * 2 / 3}) {
      EXPECT_THAT(input_error([&] { decode_image(file.substr(0, length), "cut.jpg"); }), HasSubstr("cut.jpg"))
          << ending;
    }
  }
  EXPECT_THAT(input_error([] { decode_image("\n<!DOCTYPE html>", "x"); }), HasSubstr("web page"));
}

TEST(Images, OrientationIsAppliedWherePillowAppliesIt) {
  if (std::getenv("WSOL_TEST_PYTHON") == nullptr) GTEST_SKIP() << "WSOL_TEST_PYTHON names no Python with Pillow";
  const TemporaryFolder folder;
  write_file(folder / "make.py", R"(
import numpy as np
from PIL import Image
image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8))
for orientation in range(1, 9):
    exif = Image.Exif()
    exif[274] = orientation
    for ending, options in {"tiff": {}, "lzw.tiff": {"compression": "tiff_lzw"}, "jpg": {}, "png": {}, "webp": {}}.items():
        name = f"{orientation}.{ending}"
        image.save(name, exif=exif, **options)
        Image.open(name).convert("RGB").save(name + ".expected", "BMP")
)");
  run_ok(folder.path(), "\"$WSOL_TEST_PYTHON\" make.py");
  for (int orientation = 1; orientation <= 8; ++orientation) {
    for (const std::string ending : {"tiff", "lzw.tiff", "jpg", "png", "webp"}) {
      const auto name = fmt::format("{}.{}", orientation, ending);
      const auto file = read_file(folder / name);
      const auto expected = read_file(folder / (name + ".expected"));
      EXPECT_EQ(read_image_size(file, name), read_image_size(expected, name)) << name;
      EXPECT_TRUE(resized(file, 40) == resized(expected, 40)) << name;
      EXPECT_EQ(ignored_orientation(file), ending.ends_with("tiff") ? 1 : orientation) << name;
    }
  }
}

TEST(Images, DeepSamplesFillTheRangeOfEightBits) {
  if (std::getenv("WSOL_TEST_PYTHON") == nullptr) GTEST_SKIP() << "WSOL_TEST_PYTHON names no Python with Pillow";
  const TemporaryFolder folder;
  write_file(folder / "make.py", R"(
import numpy as np
from PIL import Image
ramp = np.tile(np.arange(256), (256, 1))
for bits in (8, 10, 12, 14, 16):
    for ending in ("png", "tif"):
        Image.fromarray(np.uint16(((ramp + 1) << bits - 8) - 1)).save(f"good/{bits}.{ending}")
for name, values in {"unit": np.float32(ramp / 255), "levels": np.float32(ramp), "wide": np.int32(ramp * 16)}.items():
    Image.fromarray(values).save(f"good/{name}.tif")
Image.fromarray(np.float32(ramp - 100)).save("signed.tif")
Image.fromarray(np.float32(ramp * np.nan)).save("nan.tif")
)");
  run_ok(folder.path(), "mkdir good && \"$WSOL_TEST_PYTHON\" make.py");
  Bytes ramp(std::size_t{3} * 256 * 256);
  for (std::size_t i = 0; i < ramp.size(); ++i) ramp[i] = i / 3 % 256;
  const auto files = files_in(folder / "good");
  ASSERT_EQ(files.size(), 13);
  for (const auto& path : files) EXPECT_EQ(largest_difference(resized(read_file(path), 256), ramp), 0) << path;
  EXPECT_THAT(input_error([&] { resized(read_file(folder / "signed.tif"), 1); }), HasSubstr("from -100 to 155"));
  EXPECT_THAT(input_error([&] { resized(read_file(folder / "nan.tif"), 1); }), HasSubstr("NaN"));
}

TEST(Images, PngSamplesAreGreyOrRgbWithoutAlpha) {
  const auto colour = decode_png(encode_image(Bytes{30, 20, 10, 0}, {1, 1}, ".png"), "x");
  EXPECT_THAT(colour.values, ElementsAre(10, 20, 30));
  const auto grey = decode_png(encode_image(Bytes{7, 200}, {2, 1}, ".png"), "x");
  EXPECT_EQ(grey.channels, 1);
  EXPECT_THAT(grey.values, ElementsAre(7, 200));
}

TEST(Images, TransparentPixelsKeepTheirColour) {
  // encode_image passes four channels on as OpenCV orders them: blue, green, red, alpha.
  EXPECT_THAT(resized(encode_image(Bytes{30, 20, 10, 0}, {1, 1}, ".png"), 1), ElementsAre(10, 20, 30));
  using namespace std::string_view_literals;
  // One pixel of colour 1, which is transparent, over a background of colour 0.
  const auto gif = "GIF89a\1\0\1\0\x80\0\0\7\7\7\x0A\x14\x1E!\xF9\4\1\0\0\1\0,\0\0\0\0\1\0\1\0\0\2\2L\1\0;"sv;
  EXPECT_THAT(resized(gif, 1), ElementsAre(10, 20, 30));
}

TEST(Images, OversizedOnesAreRefusedFromTheHeader) {
  auto file = flat_image({1, 1}, 0);
  file.replace(16, 8, std::string("\0\0\x75\x30\0\0\x75\x30", 8));
  EXPECT_THAT(input_error([&] { decode_image(file, "huge.png"); }), HasSubstr("huge.png is 30000x30000; the limit"));
  TruthMask mask(map_pixels);
  EXPECT_THAT(input_error([&] { paint_ignored(file, "huge.png", mask); }), HasSubstr("the limit"));
}

TEST(Drawing, MarksTheOutlineAndTheMaskAlone) {
  Picture picture{{map_side, map_side}, std::vector<std::uint8_t>(3 * map_pixels)};
  draw_box(picture, {10, 20, 224, 29}, {9, 0, 0}, 1);
  EXPECT_EQ(std::ranges::count(picture.rgb, 9), (2 * 214) + (2 * 8));
  TruthMask mask(map_pixels);
  mask[1] = mask_foreground;
  mask[2] = mask_ignored;
  draw_mask(picture, mask, {100, 0, 0}, {0, 0, 100});
  EXPECT_THAT(std::span(picture.rgb).first(9), ElementsAre(0, 0, 0, 40, 0, 0, 0, 0, 40));
}

}  // namespace
}  // namespace wsol::test
