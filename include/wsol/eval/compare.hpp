#pragma once

#include "wsol/dist/communicator.hpp"
#include "wsol/eval/result.hpp"
#include "wsol/metrics/seeds.hpp"

namespace wsol {

/// resample_interval, with the ranks sharing the resamples. It does not depend on their number. Collective.
Interval bootstrap_interval(const Result& result, const BootstrapOptions& options, const Communicator& group);

/// compare_repeats, likewise. Collective.
SeedComparison compare_seeds(const Repeats& a, const Repeats& b, const BootstrapOptions& options,
                             const Communicator& group);

}  // namespace wsol
