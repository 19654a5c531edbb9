#pragma once

#include <optional>
#include <string>

#include "wsol/eval/result.hpp"

namespace wsol::report {

/// The paper's score, if it has one and `result` is of the same images under the same metric.
std::optional<double> published_score(const Result& result, const std::string& architecture, const std::string& method);

/// The result's metric, with its IoUs if they are not the benchmark's.
std::string metric_name(const Result& result);

}  // namespace wsol::report
