#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "decoders.hpp"
#include "opencv_decoder.hpp"
#include "palettes.hpp"
#include "wsol/core/error.hpp"
#include "wsol/images/image.hpp"

namespace wsol {

cv::Mat decode_with_opencv(std::string_view bytes, std::string_view origin, int flags) {
  cv::Mat decoded;
  try {
    decoded = cv::imdecode({reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size())}, flags);
  } catch (const cv::Exception& error) {
    throw InputError("{} cannot be decoded: {}", origin, error.err);
  }
  if (decoded.empty()) throw InputError("{} is truncated or damaged", origin);
  return decoded;
}

Image decode_image(std::string_view bytes, std::string_view origin) {
  Image image{read_image_size(bytes, origin)};
  image.pixels.resize(std::size_t{1} * image.size.width * image.size.height);
  if (is_jpeg(bytes)) {
    decode_jpeg(bytes, origin, image);
    return image;
  }
  const bool is_deep = has_deep_samples(bytes, origin);
  if (bytes.starts_with("\x89PNG") && !is_deep) {
    decode_png(bytes, origin, image);
    return image;
  }
  const auto bgr = is_deep ? decode_deep_image(bytes, origin)
                           : decode_with_opencv(bytes.starts_with("GIF") ? opaque_gif(std::string(bytes)) : bytes,
                                                origin, cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION);
  if (image.size != ImageSize{bgr.cols, bgr.rows}) throw InputError("{} is not of the size in its header", origin);
  cv::cvtColor(bgr, cv::Mat(bgr.size(), CV_8UC4, image.pixels.data()), cv::COLOR_BGR2RGBA);
  return image;
}

std::string encode_image(std::span<const std::uint8_t> pixels, ImageSize size, const std::string& extension) {
  const int channels = static_cast<int>(pixels.size()) / (size.width * size.height);
  auto image = cv::Mat(size.height, size.width, CV_8UC(channels), const_cast<std::uint8_t*>(pixels.data())).clone();
  if (channels == 3) cv::cvtColor(image, image, cv::COLOR_RGB2BGR);
  std::vector<uchar> file;
  if (!cv::haveImageWriter(extension) || !cv::imencode(extension, image, file)) {
    throw InputError("cannot write an image as '{}'; use .png or .jpg", extension);
  }
  return {file.begin(), file.end()};
}

}  // namespace wsol
