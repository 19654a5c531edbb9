#pragma once

#include "wsol/metrics/evaluator.hpp"

namespace wsol {

/// What the Extras need to know of an image.
struct ExtraEvidence {
  std::vector<Games> games;  ///< For each of its classes.
  WholeImage whole;
};

/// They work in the image's own pixels. `scores` has each class's map as it is scored on the map's grid.
ExtraEvidence measure_extras(const ImageSample& image, std::span<const std::span<const double>> scores,
                             const Extras& extras, const MapOptions& options);

}  // namespace wsol
