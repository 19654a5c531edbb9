#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "wsol/metrics/rule.hpp"
#include "wsol/metrics/types.hpp"

namespace wsol {

/// A histogram's bins: one from each threshold to the next, then [1, 2) and [2, 3).
inline int bin_count(const Rule& rule) { return rule.threshold_count() + 2; }

/// Throws if a score is outside [0, 1].
Evidence mask_evidence(std::span<const double> map, std::span<const std::uint8_t> truth, const Rule& rule);

/// The pixels that are taken for foreground at each bin's lower edge.
class PixelCurve {
 public:
  /// From the two histograms, lowest bin first.
  PixelCurve(std::span<const std::int64_t> foreground, std::span<const std::int64_t> background);

  int bins() const { return static_cast<int>(true_positives_.size()) - 1; }
  /// Fractions, and 0 where they would be 0 / 0.
  double precision(int bin) const;
  double recall(int bin) const;
  double iou(int bin) const;

  /// In percent. None without a foreground pixel.
  std::optional<double> pxap() const;

 private:
  std::vector<std::int64_t> true_positives_;
  std::vector<std::int64_t> false_positives_;
};

}  // namespace wsol
