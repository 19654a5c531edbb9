#pragma once

#include "wsol/metrics/evaluator.hpp"

namespace wsol {

/// What tells an outcome's kind of error at any threshold.
struct BoxedMap {
  Silhouette silhouette;
  std::vector<Box> truth;
};

/// Fills in every score of a result that has its rule and outcomes. `ranks_known` is 0, 1 or 5: how far down all
/// images' predictions go. `boxed` has an entry for each outcome, or none.
void summarise(int ranks_known, std::span<const BoxedMap* const> boxed, const ScoreOptions& options, Result& result);

}  // namespace wsol
