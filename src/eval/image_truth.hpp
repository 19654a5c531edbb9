#pragma once

#include "wsol/eval/map_source.hpp"
#include "wsol/metrics/evaluator.hpp"

namespace wsol {

/// Throws an InputError unless the split has the truth that these scores need.
void require_truth_for(const Extras& extras, const Split& split);

/// Gives each evaluator an image's maps with its truth. `place` is the image's in `batch`.
void score_image(const Split& split, std::int64_t image, const ClassMaps& maps, const MapBatch& batch,
                 std::int64_t place, std::span<Evaluator> evaluators);

}  // namespace wsol
