#pragma once

#include <optional>
#include <string>

#include "wsol/eval/evaluate.hpp"

namespace wsol {

/// Compares `options.thresholds_from` with today's lists, images, checkpoint and stored maps, and throws an InputError
/// that names what changed. Returns a note if they cannot be compared. `source` is the MapSource::description() of
/// today's maps, and `side` SplitRequest::side. Collective.
std::optional<std::string> check_threshold_origin(const DataOptions& data, const Settings& source, int side,
                                                  const EvalOptions& options, const Communicator& group);

}  // namespace wsol
