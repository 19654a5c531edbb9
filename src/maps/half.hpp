#pragma once

#include <cmath>
#include <cstdint>

namespace wsol {

/// A float of 16 bits.
struct Half {
  static constexpr int significant_bits = 11;

  std::uint16_t bits;

  explicit operator double() const {
    const bool is_negative = (bits >> 15U) != 0;
    const unsigned exponent = (bits >> 10U) & 31U;
    const unsigned fraction = bits & 1023U;
    double magnitude = 0;
    if (exponent == 31) {
      magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
    } else if (exponent == 0) {
      magnitude = fraction * 0x1p-24;
    } else {
      magnitude = (1024 + fraction) * 0x1p-25 * (1U << exponent);
    }
    return is_negative ? -magnitude : magnitude;
  }
};

}  // namespace wsol
