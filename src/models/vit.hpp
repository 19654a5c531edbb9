#pragma once

#include <algorithm>
#include <cstdint>

namespace wsol {

/// Every transformer here has heads of 64 channels, and at least two. No tensor shows their number, so this is what
/// published settings are compared with.
inline std::int64_t attention_heads(std::int64_t width) { return std::max<std::int64_t>(width / 64, 2); }

}  // namespace wsol
