#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wsol/metrics/rule.hpp"

namespace wsol {

/// How often each of `images` images is drawn in one resample of as many, with replacement.
std::vector<std::uint32_t> resample_weights(std::int64_t images, std::uint64_t seed, std::int64_t resample);

/// The headline score of each of the resamples `first` .. `first + scores.size() - 1`, with its thresholds chosen
/// anew. NaN where there is none: masks without a foreground pixel.
void score_resamples(const Rule& rule, std::span<const Evidence* const> images, std::uint64_t seed, std::int64_t first,
                     int threads, std::span<double> scores);

}  // namespace wsol
