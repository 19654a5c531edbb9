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

void check_is_whole(std::string_view bytes, std::string_view origin) {
  read_image_size(bytes, origin);
  if (is_jpeg(bytes)) decode_image(bytes, origin);  // OpenCV would only warn of a truncated one.
}

cv::Mat read_greys(std::string_view bytes, std::string_view origin) {
  return on_map_grid(decode_with_opencv(bytes, origin, cv::IMREAD_GRAYSCALE));
}

/// `map_pixels` values, as MaskRule defines them.
std::vector<int> read_values(std::string_view bytes, std::string_view origin) {
  cv::Mat samples;  // Grey or RGB.
  if (bytes.starts_with("\x89PNG")) {
    auto png = decode_png(bytes, origin, Palette::indices);
    samples = on_map_grid(cv::Mat(png.size.height, png.size.width, CV_16UC(png.channels), png.values.data()));
  } else {
    const auto file = with_indices_as_greys(bytes, origin);
    samples = on_map_grid(decode_with_opencv(file, origin, cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR));
    if (samples.channels() == 3) cv::cvtColor(samples, samples, cv::COLOR_BGR2RGB);
  }
  samples.convertTo(samples, CV_32S);
  std::vector<int> values(map_pixels);
  for (int pixel = 0; pixel < map_pixels; ++pixel) {
    const int* rgb = samples.ptr<int>() + (pixel * samples.channels());
    const bool is_grey = samples.channels() == 1 || (rgb[0] == rgb[1] && rgb[0] == rgb[2]);
    values[pixel] = is_grey ? rgb[0] : static_cast<int>(rgb[0] + (256U * rgb[1]) + (65536U * rgb[2]));
  }
  return values;
}

bool has_one_value_besides_zero(const std::vector<int>& values) {
  const int highest = std::ranges::max(values);
  return std::ranges::all_of(values, [&](int value) { return value == 0 || value == highest; });
}

}  // namespace

void paint_mask(std::string_view bytes, std::string_view origin, std::uint8_t value, TruthMask& mask) {
  check_is_whole(bytes, origin);
  cv::Mat(map_side, map_side, CV_8U, mask.data()).setTo(value, read_greys(bytes, origin));
}

bool paint_instance(std::string_view bytes, std::string_view origin, const MaskRule& rule, TruthMask& mask) {
  check_is_whole(bytes, origin);
  const auto values = read_values(bytes, origin);
  const bool is_binary = has_one_value_besides_zero(values);
  if (rule.is_default()) {
    const auto greys = read_greys(bytes, origin);
    cv::Mat(map_side, map_side, CV_8U, mask.data()).setTo(mask_foreground, greys);
    const bool is_lost = cv::countNonZero(greys) == 0 && std::ranges::max(values) > 0;
    return is_binary && !is_lost;
  }
  const auto holds = [](const std::vector<int>& list, int value) {
    return std::ranges::find(list, value) != list.end();
  };
  for (int pixel = 0; pixel < map_pixels; ++pixel) {
    const int value = values[pixel];
    if (holds(rule.ignored, value)) {
      if (mask[pixel] != mask_foreground) mask[pixel] = mask_ignored;
    } else if (rule.foreground.empty() ? value != 0 : holds(rule.foreground, value)) {
      mask[pixel] = mask_foreground;
    }
  }
  return is_binary;
}

}  // namespace wsol
