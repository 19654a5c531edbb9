#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "opencv_decoder.hpp"
#include "wsol/core/error.hpp"
#include "wsol/images/png.hpp"

namespace wsol {
namespace {

/// Cameras and scanners store 10, 12 or 14 bits in a file of 16, and nothing in the file says so.
int bits_in_use(double highest) {
  int bits = 8;
  while (highest >= 1 << bits) bits += 2;
  return bits;
}

cv::Mat to_eight_bits(const cv::Mat& samples, std::string_view origin) {
  if (!cv::checkRange(samples)) throw InputError("{} has pixels that are NaN or infinite", origin);
  double lowest = 0;
  double highest = 0;
  cv::minMaxLoc(samples.reshape(1), &lowest, &highest);
  const bool is_float = samples.depth() == CV_32F || samples.depth() == CV_64F;
  cv::Mat bytes;
  if (is_float && lowest > -0.25 && highest < 1.25) {  // Resampling overshoots a little.
    samples.convertTo(bytes, CV_8U, 255);
  } else if (lowest >= 0 && highest <= 65535 && (!is_float || highest >= 32)) {
    const double step = 1 << (bits_in_use(highest) - 8);
    samples.convertTo(bytes, CV_8U, 1 / step, (1 - step) / (2 * step));  // The offset makes it round down.
  } else {
    throw InputError(
        "{} has values from {:g} to {:g}, which do not show what is black and what is white; save it with "
        "values from 0 to 1, or as unsigned integers of up to 16 bits",
        origin, lowest, highest);
  }
  return bytes;
}

}  // namespace

cv::Mat decode_samples(std::string_view bytes, std::string_view origin, Palette palette) {
  if (bytes.starts_with("\x89PNG")) {
    auto png = decode_png(bytes, origin, palette);
    return cv::Mat(png.size.height, png.size.width, CV_16UC(png.channels), png.values.data()).clone();
  }
  auto samples = decode_with_opencv(bytes, origin, cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR);
  if (samples.channels() == 1) return samples;
  cv::Mat rgb(samples.size(), CV_MAKETYPE(samples.depth(), 3));
  cv::mixChannels(samples, rgb, {0, 2, 1, 1, 2, 0});  // cvtColor lacks some depths.
  return rgb;
}

cv::Mat decode_deep_image(std::string_view bytes, std::string_view origin) {
  cv::Mat bgr;
  const auto image = to_eight_bits(decode_samples(bytes, origin, Palette::colours), origin);
  cv::cvtColor(image, bgr, image.channels() == 1 ? cv::COLOR_GRAY2BGR : cv::COLOR_RGB2BGR);
  return bgr;
}

}  // namespace wsol
