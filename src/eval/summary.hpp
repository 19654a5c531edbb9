#pragma once

#include <vector>

#include "wsol/eval/evaluate.hpp"
#include "wsol/metrics/tally.hpp"

namespace wsol {

/// Throws an InputError if the options ask for a threshold at which `rule` cannot be scored.
void check_given_thresholds(const EvalOptions& options, const Rule& rule);

/// Fills in every score of a result that has its rule and outcomes. `ranks_known` is 0, 1 or 5: how far down all
/// images' predictions go.
void summarise(const Tally& tally, int ranks_known, const EvalOptions& options, Result& result);

}  // namespace wsol
