#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "wsol/metrics/result.hpp"

namespace wsol {

struct BootstrapOptions {
  static constexpr int most_resamples = 1'000'000;

  int resamples = 1000;
  std::uint64_t seed = 0;
  int threads = 1;

  /// Throws an InputError unless there are 1 to `most_resamples`.
  void check() const;
};

/// Fills `scores` with the headline scores of the resamples from `first` on.
using ScoreResamples = std::function<void(std::int64_t first, std::span<double> scores)>;
/// Fills all of `scores` by calls of `score`, which several processes may divide among them. Empty makes one call.
using ShareResamples = std::function<void(std::span<double> scores, const ScoreResamples& score)>;

/// The interval of a result's headline score, or of an Extra that it has, with thresholds chosen anew in each resample.
/// Needs its outcomes.
Interval resample_interval(const Result& result, const BootstrapOptions& options, const ShareResamples& share = {},
                           std::optional<Extra> extra = {});

/// Gives the result each of those intervals.
void add_intervals(Result& result, const BootstrapOptions& options, const ShareResamples& share = {});

/// Whether both say what the images held that their maps were made from, and disagree.
bool saw_other_images(const Result& a, const Result& b);

}  // namespace wsol
