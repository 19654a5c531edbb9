#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "wsol/metrics/resize.hpp"
#include "wsol/metrics/types.hpp"

namespace wsol {

/// The class of every pixel, at the image's own size: `mask_background`, a label plus 1, or `mask_ignored`.
struct ClassMask {
  /// Pixels of one value that follow each other, row by row: 256 times their number, plus the value.
  using Run = std::uint32_t;
  static constexpr int most_classes = mask_ignored - 1;

  GridSize size;
  std::vector<Run> runs;

  static int value_of(Run run) { return static_cast<int>(run % 256); }
  static int length_of(Run run) { return static_cast<int>(run / 256); }

  static ClassMask of(std::span<const std::uint8_t> values, GridSize size);
  std::vector<std::uint8_t> values() const;
  /// Those of the classes that it shows, ascending.
  std::vector<int> labels() const;
  /// With that class as the foreground, or without a label every class.
  TruthMask on_map_grid(std::optional<int> label) const;
};

}  // namespace wsol
