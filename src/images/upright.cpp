#include "wsol/core/files.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/images/orientation.hpp"

namespace wsol {

Image read_upright(const std::filesystem::path& file) {
  check_file_size(file, max_image_bytes);
  const auto bytes = read_file(file);
  auto stored = decode_image(bytes, file.string());
  const int orientation = ignored_orientation(bytes);
  if (orientation == 1) return stored;
  const auto [width, height] = stored.size;
  Image upright{swaps_sides(orientation) ? ImageSize{height, width} : stored.size,
                std::vector<std::uint32_t>(stored.pixels.size())};
  const auto* pixel = stored.pixels.data();
  for (std::int64_t y = 0; y < height; ++y) {
    const auto row = mirrors_rows(orientation) ? height - 1 - y : y;
    for (std::int64_t x = 0; x < width; ++x) {
      const auto column = mirrors_columns(orientation) ? width - 1 - x : x;
      upright.pixels[swaps_sides(orientation) ? (column * height) + row : (row * width) + column] = *pixel++;
    }
  }
  return upright;
}

}  // namespace wsol
