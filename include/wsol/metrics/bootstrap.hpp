#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wsol/metrics/rule.hpp"

namespace wsol {

/// How often each of `images` images is drawn in one resample of as many, with replacement.
std::vector<std::uint32_t> resample_weights(std::int64_t images, std::uint64_t seed, std::int64_t resample);

/// The headline score of each of the resamples `first` .. `first + scores.size() - 1`, with its thresholds chosen
/// anew. NaN where there is none: masks without a foreground pixel. Whole images are drawn: `image_of` gives each
/// sample's, ascending from 0, and if it is empty each sample is an image.
void score_resamples(const Rule& rule, std::span<const Evidence* const> samples, std::uint64_t seed, std::int64_t first,
                     int threads, std::span<double> scores, std::span<const std::uint32_t> image_of = {});

}  // namespace wsol
