#include "wsol/images/masks.hpp"

#include <algorithm>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "decoders.hpp"
#include "opencv_decoder.hpp"
#include "palettes.hpp"
#include "wsol/images/png.hpp"

namespace wsol {
namespace {

cv::Mat on_map_grid(const cv::Mat& image) {
  cv::Mat resized;
  cv::resize(image, resized, {map_side, map_side}, 0, 0, cv::INTER_NEAREST);
  return resized;
}

/// `map_pixels` values, as MaskPixels defines them.
std::vector<std::int32_t> read_values(std::string_view bytes, std::string_view origin) {
  auto samples = on_map_grid(decode_samples(with_indices_as_greys(bytes, origin), origin, Palette::indices));
  samples.convertTo(samples, CV_32S);
  std::vector<std::int32_t> values(map_pixels);
  for (int pixel = 0; pixel < map_pixels; ++pixel) {
    const int* rgb = samples.ptr<int>() + (pixel * samples.channels());
    const bool is_grey = samples.channels() == 1 || (rgb[0] == rgb[1] && rgb[0] == rgb[2]);
    values[pixel] = is_grey ? rgb[0] : static_cast<int>(rgb[0] + (256U * rgb[1]) + (65536U * rgb[2]));
  }
  return values;
}

template <typename Paint>
auto with_pixels(std::string_view bytes, std::string_view origin, Paint paint) {
  read_image_size(bytes, origin);
  if (is_jpeg(bytes)) decode_image(bytes, origin);  // OpenCV would only warn of a truncated one.
  const bool lossy = is_lossy(bytes);
  const auto values = lossy ? std::vector<std::int32_t>() : read_values(bytes, origin);
  // OpenCV makes no 8-bit grey of a TIFF of 32 bits. Where greys are all 0, the values decide.
  const cv::Mat greys = has_deep_samples(bytes, origin)
                            ? cv::Mat(cv::Mat::zeros(map_side, map_side, CV_8U))
                            : on_map_grid(decode_with_opencv(bytes, origin, cv::IMREAD_GRAYSCALE));
  return paint(MaskPixels{values, {greys.ptr<std::uint8_t>(), greys.total()}, lossy});
}

}  // namespace

std::optional<std::string> paint_instance(std::string_view bytes, std::string_view origin, const MaskRule& rule,
                                          TruthMask& mask) {
  return with_pixels(bytes, origin, [&](const MaskPixels& pixels) { return paint_instance(pixels, rule, mask); });
}

void paint_ignored(std::string_view bytes, std::string_view origin, TruthMask& mask) {
  with_pixels(bytes, origin, [&](const MaskPixels& pixels) { paint_ignored(pixels, mask); });
}

ClassMask decode_class_mask(std::string_view bytes, std::string_view origin) {
  const auto png = decode_png(bytes, origin, Palette::indices);
  if (png.channels != 1 || std::ranges::max(png.values) > mask_ignored) {
    throw InputError(
        "{} is no class mask: its pixels must be a palette's indices or greys, with 0 for background, a label plus 1 "
        "for "
        "a class, and 255 for what is ignored",
        origin);
  }
  return ClassMask::of(std::vector<std::uint8_t>(png.values.begin(), png.values.end()),
                       {png.size.height, png.size.width});
}

}  // namespace wsol
