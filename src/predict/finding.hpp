#pragma once

#include <array>
#include <optional>
#include <string>

#include "wsol/core/image_size.hpp"
#include "wsol/images/draw.hpp"
#include "wsol/train/localizer.hpp"

namespace wsol::prediction {

/// What was found in one image.
struct Finding {
  int label = 0;
  double confidence = 0;   ///< The label's probability; without a classifier, the map's mean within the box.
  std::optional<Box> box;  ///< On the map's grid. None if nothing is above the threshold.
  ScoreMap map;
};

/// The box is that of the largest contour at `threshold`, which needs no truth to choose.
Finding find_object(const Localization& batch, std::int64_t place, double threshold);

/// COCO's left, top, width and height, in the pixels of an image of this size, to a hundredth.
std::array<double, 4> in_own_pixels(const Box& box, ImageSize size);

/// A PNG file of the picture with its box, beside the same lit by the map.
std::string overlay_file(const Picture& picture, const Finding& finding, const std::string& class_name);

}  // namespace wsol::prediction
