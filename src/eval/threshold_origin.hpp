#pragma once

#include <optional>
#include <string>

#include "wsol/eval/evaluate.hpp"

namespace wsol {

/// Compares `options.thresholds_from` with today's lists, images and stored maps of its split, and throws an InputError
/// that names what changed. Returns a note if they cannot be compared. `side` is SplitRequest::side. Collective.
std::optional<std::string> check_threshold_origin(const DataOptions& data, int side, const EvalOptions& options,
                                                  const Communicator& group);

}  // namespace wsol
