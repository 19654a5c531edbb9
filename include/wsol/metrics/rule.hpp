#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wsol {

/// Everything that decides how a map is scored.
struct Rule {
  static constexpr double finest_interval = 1e-5;

  bool has_masks = false;                ///< PxAP, for which only `interval` matters.
  double interval = 0.001;               ///< Between thresholds.
  bool all_contours = true;              ///< Otherwise only the largest contour's box is a candidate.
  bool averages_ious = true;             ///< Otherwise the headline is at IoU 50.
  std::vector<int> ious = {30, 50, 70};  ///< In percent.

  /// "PxAP", "MaxBoxAccV2", "MaxBoxAcc", or a name that spells out a mixture of the last two.
  std::string name() const;
  /// The IoUs whose accuracies the headline averages.
  std::vector<int> headline_ious() const { return averages_ious ? ious : std::vector{50}; }
  /// `ious`, and the headline's.
  std::vector<int> counted_ious() const;
  int threshold_count() const;
  double threshold(int index) const { return index * interval; }
  /// Throws an InputError, which names the flag, unless maps can be scored by this rule.
  void check() const;

  bool operator==(const Rule&) const = default;
};

/// All that the metrics need to know of one image's map, at every threshold.
/// Boxes: for each cut from 0 to the quantised map's maximum, the best candidate's IoU in percent, rounded down.
/// Masks: the histogram of the foreground pixels' scores, then that of the background's.
using Evidence = std::vector<std::uint16_t>;

}  // namespace wsol
