#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/core/image_size.hpp"
#include "wsol/metrics/types.hpp"

namespace wsol {

/// Larger files are refused from their sizes.
inline constexpr std::int64_t max_image_bytes = std::int64_t{1} << 30;

struct Image {
  ImageSize size;
  std::vector<std::uint32_t> pixels;  ///< Row by row. Each is the bytes R, G, B and one that means nothing.
};

/// The size that a file's header declares. Throws an InputError that names `origin` if `bytes` are not JPEG, PNG, GIF,
/// BMP, WebP or TIFF, or if the image is over the limits.
ImageSize read_image_size(std::string_view bytes, std::string_view origin);

/// Whether it is a PNG or TIFF with more than 8 bits a sample.
bool has_deep_samples(std::string_view bytes, std::string_view origin);

/// Decodes as Pillow does: by content, dropping alpha, and turning a TIFF upright but no other format. A truncated
/// file is an InputError. Deep samples are scaled from the least of 8, 10, 12, 14 and 16 bits that holds them, or if
/// they are floats up to 1 from that range.
Image decode_image(std::string_view bytes, std::string_view origin);

/// Writes `side` x `side` x 3 bytes of RGB that equal those of Pillow's antialiased bilinear resize.
void resize_image(const Image& image, int side, std::span<std::uint8_t> rgb);

/// The file of an image whose pixels are grey or RGB. `extension`, such as ".png", chooses the format.
std::string encode_image(std::span<const std::uint8_t> pixels, ImageSize size, const std::string& extension);

}  // namespace wsol
