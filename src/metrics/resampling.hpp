#pragma once

#include <vector>

#include "wsol/metrics/compare.hpp"

/// What comparisons of single results and of seeds share.
namespace wsol {

/// The headline score, or the Extra, in each resample of the images. NaN where there is none.
std::vector<double> resampled_scores(const Result& result, const BootstrapOptions& options, const ShareResamples& share,
                                     std::optional<Extra> extra);

/// The middle 95% of the values that are numbers.
Interval central_interval(std::vector<double> values, const BootstrapOptions& options);

/// Throws an InputError unless both have outcomes, of the same images under the same rule.
void check_comparable(const Result& a, const Result& b);

}  // namespace wsol
