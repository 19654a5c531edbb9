#pragma once

#include <span>

#include "wsol/metrics/types.hpp"

namespace wsol {

enum class Normalization {
  minmax,  ///< Subtract the minimum, then divide by the maximum.
  max,     ///< Negatives to 0, then divide by the maximum.
};

/// Whether every value is in [0, 1], which a NaN is not.
bool are_scores(std::span<const double> values);

/// Takes a raw map of `height` x `width` values, row by row, through the benchmark's cubic resize and normalisation.
/// A map that has a NaN or an infinity becomes zeros, and so does one that leaves nothing to divide by. Returns
/// whether its values were all finite. Any thread may call this.
bool normalize_map(std::span<const double> raw, int height, int width, Normalization normalization, ScoreMap& map);

/// Resizes scores in [0, 1] bilinearly.
void resize_map(std::span<const double> scores, int height, int width, ScoreMap& map);

/// The centre baseline: a Gaussian that ignores the image.
ScoreMap center_map();

}  // namespace wsol
