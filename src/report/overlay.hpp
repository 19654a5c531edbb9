#pragma once

#include <array>

#include "wsol/images/draw.hpp"
#include "wsol/metrics/rule.hpp"
#include "wsol/shards/split.hpp"

namespace wsol::report {

inline constexpr Rgb predicted_colour{0, 200, 255};

struct Overlay {
  /// The image with its truth and the prediction, then with its heat map and the prediction.
  std::array<Picture, 2> panels;
  double iou = 0;            ///< Of that prediction, in percent, as ImageOutcome::quality is.
  bool has_changed = false;  ///< Whether the map is known not to be the one that was scored.
};

/// The prediction is what the metric takes from the map at `threshold`: the candidate box that fits best, with the
/// other candidates drawn thin, or the outline of the pixels taken for foreground.
Overlay draw_overlay(const Picture& picture, const ScoreMap& map, const Split& split, std::int64_t image,
                     const Rule& rule, double threshold);

}  // namespace wsol::report
