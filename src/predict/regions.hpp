#pragma once

#include <array>
#include <optional>
#include <vector>

#include "wsol/core/image_size.hpp"
#include "wsol/metrics/types.hpp"

namespace wsol::prediction {

/// Pixels of a map that are above a threshold and touch, at least by their corners.
struct Region {
  Box box;                  ///< As the benchmark has it.
  std::vector<int> pixels;  ///< Places in the map.
  double threshold = 0;     ///< The score that parts its pixels from those around it.
  double quality = 0;       ///< The IoU of the boxes that it has at thresholds 0.15 lower and higher.
};

/// The region of the largest contour, and with `all` then the others but for specks, the larger first. Without a
/// `threshold` it is the map's own Otsu level. A flat map has none.
std::vector<Region> find_regions(const ScoreMap& map, std::optional<double> threshold, bool all);

/// COCO's left, top, width and height, in the pixels of an image of this size, to a hundredth.
std::array<double, 4> in_own_pixels(const Box& box, ImageSize size);

/// The region in an image of this size, row by row: 255 where the map, enlarged bilinearly, is above the threshold.
std::vector<std::uint8_t> mask_of(const Region& region, const ScoreMap& map, ImageSize size);

}  // namespace wsol::prediction
