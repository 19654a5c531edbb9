#pragma once

#include "wsol/metrics/evaluator.hpp"

namespace wsol {

/// Fills in every score of a result that has its rule and outcomes. `ranks_known` is 0, 1 or 5: how far down all
/// images' predictions go.
void summarise(int ranks_known, const ScoreOptions& options, Result& result);

}  // namespace wsol
