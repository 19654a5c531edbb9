#pragma once

#include <array>
#include <vector>

#include "wsol/eval/map_source.hpp"
#include "wsol/images/draw.hpp"
#include "wsol/metrics/rule.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

inline constexpr Rgb predicted_colour{0, 200, 255};

struct Overlay {
  /// The image with its truth and the prediction, then with its heat map and the prediction.
  std::array<Picture, 2> panels;
  double iou = 0;  ///< Of that prediction, in percent, as ImageOutcome::quality is.
  /// With boxes, the parts of which the panels are made, for those who draw the boxes themselves.
  Picture heat;
  std::vector<Box> candidates;  ///< The one that fits best comes first.
};

/// The prediction is what the metric takes from the map at `threshold`: the candidate box that fits best, with the
/// other candidates drawn thin, or the outline of the pixels taken for foreground.
Overlay draw_overlay(const Picture& picture, const ScoreMap& map, const Split& split, std::int64_t image,
                     const Rule& rule, double threshold);

/// A score for each pixel of a picture of this size.
std::vector<double> map_over(const ScoreMap& map, ImageSize size);

/// The source's map of each image's first label, for a selection of a few. Makes no collective call.
std::vector<ScoreMap> read_all_maps(MapSource& source, const Split& images);

}  // namespace wsol
