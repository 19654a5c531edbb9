#pragma once

#include "wsol/eval/evaluate.hpp"

namespace wsol {

/// What can be scored on a split with no boxes or masks (metrics/unmeasured.hpp), from this rank's `batches`. Throws an
/// InputError if the source predicts no labels either. Collective.
Result score_classification(const Split& split, MapSource& source, const std::vector<ImageRange>& batches,
                            const Communicator& group);

}  // namespace wsol
