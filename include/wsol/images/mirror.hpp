#pragma once

#include <cstdint>

namespace wsol {

/// Copies `count` RGB pixels in reverse order.
void mirror_pixels(const std::uint8_t* from, int count, std::uint8_t* to);

}  // namespace wsol
