#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>

#include "decoders.hpp"
#include "header.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/text.hpp"
#include "wsol/images/image.hpp"
#include "wsol/images/orientation.hpp"

namespace wsol {
namespace {

using namespace std::string_view_literals;
using Extent = std::array<std::int64_t, 2>;

Extent jpeg_extent(const Header& at) {
  for (std::size_t position = 2;;) {
    const auto marker = at(position + 1, 1);
    if (at(position, 1) != 0xFF || marker == 0xFF || marker <= 1 || (marker >= 0xD0 && marker <= 0xD8)) {
      ++position;  // Padding, or a marker with no content.
    } else if (marker / 16 == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC) {
      return {at(position + 7, 2), at(position + 5, 2)};
    } else {
      position += 2 + at(position + 2, 2);
    }
  }
}

Extent webp_extent(const Header& at) {
  constexpr int range = 1 << 14;
  if (at(15, 1) == 'X') return {at(24, 3) + 1, at(27, 3) + 1};
  if (at(15, 1) == 'L') return {(at(21, 4) % range) + 1, (at(21, 4) / range % range) + 1};
  return {at(26, 2) % range, at(28, 2) % range};
}

/// The number that a tag holds, or 0.
std::int64_t tiff_number(const Header& at, int tag) {
  constexpr int short_type = 3;
  const auto value = find_tiff_tag(at, tag);
  if (!value) return 0;
  return at(*value, at(*value - 6, 2) == short_type ? 2 : 4);
}

int tiff_orientation(const Header& at) {
  constexpr int orientation_tag = 274;
  const auto orientation = tiff_number(at, orientation_tag);
  return orientation >= 1 && orientation <= 8 ? static_cast<int>(orientation) : 1;
}

/// Of the upright image.
Extent tiff_extent(const Header& at) {
  constexpr int width_tag = 256;
  constexpr int height_tag = 257;
  Extent extent{tiff_number(at, width_tag), tiff_number(at, height_tag)};
  if (swaps_sides(tiff_orientation(at))) std::swap(extent[0], extent[1]);
  return extent;
}

Extent declared_extent(std::string_view bytes, std::string_view origin) {
  const Header little{bytes, origin, false};
  const Header big{bytes, origin, true};
  if (bytes.starts_with("\xFF\xD8\xFF")) return jpeg_extent(big);
  if (bytes.starts_with("\x89PNG\r\n\x1A\n")) return {big(16, 4), big(20, 4)};
  if (bytes.starts_with("GIF8")) return {little(6, 2), little(8, 2)};
  if (bytes.starts_with("RIFF") && bytes.find("WEBPVP8") == 8) return webp_extent(little);
  if (const auto tiff = tiff_header(bytes, origin)) return tiff_extent(*tiff);
  if (bytes.starts_with("BM")) {
    if (little(14, 4) == 12) return {little(18, 2), little(20, 2)};
    return {little(18, 4), std::abs(std::int64_t{static_cast<std::int32_t>(little(22, 4))})};
  }
  if (bytes.empty()) throw InputError("{} is empty", origin);
  if (trim(bytes).starts_with('<')) throw InputError("{} is a web page (HTML), not an image", origin);
  throw InputError("{} is not a JPEG, PNG, GIF, BMP, WebP or TIFF image", origin);
}

constexpr auto exif_prefix = "Exif\0\0"sv;

/// Empty if the file is no WebP, or has none of this name.
std::string_view webp_chunk(std::string_view bytes, std::string_view name) {
  if (!bytes.starts_with("RIFF")) return {};
  const Header at{bytes, "", false};
  for (std::size_t chunk = 12; chunk + 8 <= bytes.size();) {  // Each is a name, a length and an even number of bytes.
    const auto length = at(chunk + 4, 4);
    if (bytes.substr(chunk, 4) == name) return bytes.substr(chunk + 8, length);
    chunk += 8 + length + (length % 2);
  }
  return {};
}

std::string_view find_exif(std::string_view bytes) {
  const Header at{bytes, "", true};
  if (is_jpeg(bytes)) {
    constexpr int start_of_scan = 0xDA;
    for (std::size_t segment = 2; at(segment, 1) == 0xFF && at(segment + 1, 1) != start_of_scan;) {
      const auto length = at(segment + 2, 2);
      if (const auto content = bytes.substr(segment + 4, length); content.starts_with(exif_prefix)) return content;
      segment += 2 + length;
    }
  } else if (bytes.starts_with("\x89PNG")) {
    // Each chunk is a length, a name, the content and a checksum.
    for (std::size_t chunk = 8; chunk + 8 <= bytes.size(); chunk += 12 + at(chunk, 4)) {
      if (bytes.substr(chunk + 4, 4) == "eXIf") return bytes.substr(chunk + 8, at(chunk, 4));
    }
  }
  return webp_chunk(bytes, "EXIF");
}

}  // namespace

std::int64_t Header::operator()(std::size_t start, std::size_t length) const {
  if (start + length > bytes.size()) throw InputError("{} is truncated within its header", origin);
  std::int64_t value = 0;
  for (std::size_t i = 0; i < length; ++i) {
    value = (value * 256) + static_cast<unsigned char>(bytes[start + (is_big_endian ? i : length - 1 - i)]);
  }
  return value;
}

std::optional<Header> tiff_header(std::string_view bytes, std::string_view origin) {
  if (!bytes.starts_with("II*\0"sv) && !bytes.starts_with("MM\0*"sv)) return std::nullopt;
  return Header{bytes, origin, bytes.starts_with('M')};
}

std::optional<std::size_t> find_tiff_tag(const Header& at, int tag) {
  const auto directory = at(4, 4);
  for (std::int64_t entry = 0; entry < at(directory, 2); ++entry) {
    const auto start = directory + 2 + (12 * entry);  // Each is a tag, a type, a count and a value.
    if (at(start, 2) == tag) return start + 8;
  }
  return std::nullopt;
}

int ignored_orientation(std::string_view bytes) {
  try {
    auto exif = find_exif(bytes);
    if (exif.starts_with(exif_prefix)) exif.remove_prefix(exif_prefix.size());
    const auto tiff = tiff_header(exif, "");
    return tiff ? tiff_orientation(*tiff) : 1;
  } catch (const InputError&) {
    return 1;  // Viewers pass over damaged EXIF data too.
  }
}

bool is_lossy(std::string_view bytes) { return is_jpeg(bytes) || !webp_chunk(bytes, "VP8 ").empty(); }

bool has_deep_samples(std::string_view bytes, std::string_view origin) {
  if (bytes.starts_with("\x89PNG")) return Header{bytes, origin}(24, 1) > 8;
  constexpr int bits_tag = 258;
  const auto at = tiff_header(bytes, origin);
  const auto value = at ? find_tiff_tag(*at, bits_tag) : std::nullopt;
  if (!value) return false;
  const bool is_in_place = (*at)(*value - 4, 4) <= 2;  // There is a number for each channel.
  return (*at)(is_in_place ? *value : (*at)(*value, 4), 2) > 8;
}

ImageSize read_image_size(std::string_view bytes, std::string_view origin) {
  const auto [width, height] = declared_extent(bytes, origin);
  if (width == 0 || height == 0) throw InputError("{} is damaged: its header says {}x{}", origin, width, height);
  if (width > max_image_side || height > max_image_side || width * height > max_image_pixels) {
    throw InputError("{} is {}x{}; the limit is {} pixels, and {} a side", origin, width, height, max_image_pixels,
                     max_image_side);
  }
  return {static_cast<std::int32_t>(width), static_cast<std::int32_t>(height)};
}

}  // namespace wsol
