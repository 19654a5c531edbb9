#pragma once

#include <cstdint>

namespace wsol {

/// Larger images and masks are refused from their headers.
inline constexpr int max_image_side = 65'500;
inline constexpr std::int64_t max_image_pixels = 200'000'000;

struct ImageSize {
  std::int32_t width = 0;
  std::int32_t height = 0;

  bool operator==(const ImageSize&) const = default;
};

}  // namespace wsol
