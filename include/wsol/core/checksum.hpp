#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace wsol {

/// XXH3, 64 bits. To cover several pieces, pass each one's checksum as the next one's `seed`.
std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed = 0);

inline std::uint64_t checksum(std::string_view text, std::uint64_t seed = 0) {
  return checksum(std::as_bytes(std::span(text)), seed);
}

}  // namespace wsol
