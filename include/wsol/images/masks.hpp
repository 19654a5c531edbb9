#pragma once

#include <string_view>
#include <vector>

#include "wsol/metrics/types.hpp"

namespace wsol {

/// Which pixels of an instance's mask file are foreground, and which are ignored. A pixel's value is its index in a
/// palette image, and otherwise its grey level at full depth, or for a colour R + 256 G + 65536 B. With both lists
/// empty the benchmark's rule holds: whatever is not zero in 8-bit grey is foreground.
struct MaskRule {
  std::vector<int> foreground;  ///< If empty, all values but 0 and those that are ignored.
  std::vector<int> ignored;

  bool is_default() const { return foreground.empty() && ignored.empty(); }
  bool operator==(const MaskRule&) const = default;
};

/// Adds an instance, resized to `map_side`, to `mask`. Its ignored pixels replace no foreground. Returns false if the
/// file is plainly not binary: it has several values besides 0, or ones so small that 8-bit grey loses them.
bool paint_instance(std::string_view bytes, std::string_view origin, const MaskRule& rule, TruthMask& mask);

}  // namespace wsol
