#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "wsol/metrics/types.hpp"

namespace wsol {

/// Enough of a score map to tell whether a second one is the same but for rounding: one pixel of each row and column.
struct MapSketch {
  std::uint64_t digest = 0;                     ///< Of those pixels' exact scores.
  std::array<std::uint8_t, map_side> levels{};  ///< Their scores, times 255.

  static MapSketch of(std::span<const double> scores);

  /// Whether no level differs by more than half-precision arithmetic explains.
  bool resembles(const MapSketch& other) const;
};

}  // namespace wsol
