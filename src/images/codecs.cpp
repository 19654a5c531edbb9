#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "decoders.hpp"
#include "wsol/core/error.hpp"
#include "wsol/images/image.hpp"

namespace wsol {
namespace {

bool is_jpeg(std::string_view bytes) { return bytes.starts_with("\xFF\xD8"); }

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

/// The GIF with its first frame's transparency turned off. OpenCV would paint the background's colour there.
std::string opaque_gif(std::string file) {
  const auto byte = [&](std::size_t at) { return at < file.size() ? static_cast<unsigned char>(file[at]) : 0U; };
  const std::size_t palette_bytes = (byte(10) & 0x80U) != 0 ? 6U << (byte(10) & 7U) : 0;
  for (auto at = 13 + palette_bytes; byte(at) == '!'; ++at) {  // Each extension is a label and counted pieces.
    if (byte(at + 1) == 0xF9 && at + 3 < file.size()) file[at + 3] = static_cast<char>(byte(at + 3) & ~1U);
    for (at += 2; byte(at) != 0;) at += byte(at) + 1;
  }
  return file;
}

}  // namespace

Image decode_image(std::string_view bytes, std::string_view origin) {
  Image image{read_image_size(bytes, origin)};
  image.pixels.resize(std::size_t{1} * image.size.width * image.size.height);
  if (is_jpeg(bytes)) {
    decode_jpeg(bytes, origin, image);
    return image;
  }
  if (bytes.starts_with("\x89PNG")) {
    decode_png(bytes, origin, image);
    return image;
  }
  const auto bgr = decode_with_opencv(bytes.starts_with("GIF") ? opaque_gif(std::string(bytes)) : bytes, origin,
                                      cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION);
  if (image.size != ImageSize{bgr.cols, bgr.rows}) throw InputError("{} is not of the size in its header", origin);
  cv::cvtColor(bgr, cv::Mat(bgr.size(), CV_8UC4, image.pixels.data()), cv::COLOR_BGR2RGBA);
  return image;
}

void paint_mask(std::string_view bytes, std::string_view origin, std::uint8_t value, TruthMask& mask) {
  read_image_size(bytes, origin);
  if (is_jpeg(bytes)) decode_image(bytes, origin);  // Which refuses a truncated one.
  cv::Mat resized;
  cv::resize(decode_with_opencv(bytes, origin, cv::IMREAD_GRAYSCALE), resized, {map_side, map_side}, 0, 0,
             cv::INTER_NEAREST);
  cv::Mat(map_side, map_side, CV_8U, mask.data()).setTo(value, resized);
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
