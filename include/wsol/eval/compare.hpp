#pragma once

#include <cstdint>
#include <string>

#include "wsol/dist/communicator.hpp"
#include "wsol/eval/result.hpp"

namespace wsol {

struct BootstrapOptions {
  int resamples = 1000;
  std::uint64_t seed = 0;
  int threads = 1;
};

/// The interval of a result's headline score, with thresholds chosen anew in each resample. Needs its outcomes. Ranks
/// share the resamples, and the interval does not depend on their number. Collective.
Interval bootstrap_interval(const Result& result, const BootstrapOptions& options, const Communicator& group);

struct Comparison {
  double difference = 0;  ///< The second headline score minus the first.
  Interval interval;      ///< Of the difference, with both scored on the same resamples.

  /// Whether the interval leaves out 0.
  bool is_significant() const { return interval.low > 0 || interval.high < 0; }
};

/// Throws an InputError unless both have outcomes, of the same images under the same rule. Collective.
Comparison compare(const Result& a, const Result& b, const BootstrapOptions& options, const Communicator& group);

/// A table and a verdict, without a final newline.
std::string format_comparison(const Result& a, const Result& b, const Comparison& comparison);

}  // namespace wsol
