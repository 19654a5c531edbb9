#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wsol/metrics/compare.hpp"
#include "wsol/metrics/experiment.hpp"

/// Scores over several seeds of an experiment.
namespace wsol {

struct Spread {
  double mean = 0;
  std::optional<double> deviation;  ///< The sample's, which one value does not have.
  int count = 0;
};

/// Needs at least one value.
Spread spread_of(std::span<const double> values);
/// Of the headline scores.
Spread spread_of(const Repeats& repeats);
/// "62.40 ± 0.30", or the mean alone.
std::string format_spread(const Spread& spread, int decimals = 2);

/// An experiment's headline score, over its seeds and over resamples of the images.
struct Resampled {
  Spread spread;
  std::vector<double> means;  ///< Over the seeds, in each resample.
};

/// Needs their outcomes. With an Extra, which all must have, it is of that score.
Resampled resample(const Repeats& repeats, const BootstrapOptions& options, const ShareResamples& share = {},
                   std::optional<Extra> extra = {});
/// It leaves out the spread over seeds.
Interval interval_over_images(const Resampled& resampled, const BootstrapOptions& options);

/// The second experiment's mean headline score minus the first's.
struct SeedComparison {
  Spread first;
  Spread second;
  Interval over_images;  ///< With all runs scored on the same resamples.
  Interval interval;     ///< Over images and seeds. A side with one run adds nothing, since its spread is not known.
  /// The `interval` of each Extra that all runs have, by its title.
  std::vector<std::pair<std::string, Interval>> of_extras;

  double difference() const { return second.mean - first.mean; }
  bool is_significant() const { return interval.low > 0 || interval.high < 0; }
};

/// Throws an InputError unless all have outcomes, of the same images under the same rule.
SeedComparison compare_repeats(const Repeats& a, const Repeats& b, const BootstrapOptions& options,
                               const ShareResamples& share = {});

/// Both must have been resampled with `options`, on the same images. To each resampled difference it adds a draw of the
/// seeds' error under Welch's t-test, which stays honest with two or three seeds, where resampling them would not.
SeedComparison compare_resampled(const Resampled& a, const Resampled& b, const BootstrapOptions& options);

/// A table and a verdict, without a final newline.
std::string format_comparison(const Repeats& a, const Repeats& b, const SeedComparison& comparison);

}  // namespace wsol
