#pragma once

#include "wsol/dist/communicator.hpp"
#include "wsol/eval/result.hpp"
#include "wsol/metrics/seeds.hpp"

namespace wsol {

/// add_intervals, with the ranks sharing the resamples. It does not depend on their number. Collective.
void add_bootstrap_intervals(Result& result, const BootstrapOptions& options, const Communicator& group);

/// compare_repeats, likewise. Collective.
SeedComparison compare_seeds(const Repeats& a, const Repeats& b, const BootstrapOptions& options,
                             const Communicator& group);

}  // namespace wsol
