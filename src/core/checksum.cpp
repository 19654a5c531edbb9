#include "wsol/core/checksum.hpp"

#include <xxhash.h>

namespace wsol {

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace wsol
