#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "wsol/eval/map_source.hpp"

namespace wsol {

using VisitImage = std::function<void(std::int64_t image, const MapBatch& batch, std::int64_t position, int worker)>;

/// Takes `batches` from the source on the calling thread, a few ahead, while `threads` others visit each of their
/// images. `worker` is as in parallel_for. The first failure stops both sides and is rethrown.
void visit_images(const Split& split, MapSource& source, const std::vector<ImageRange>& batches, int threads,
                  const VisitImage& visit);

}  // namespace wsol
