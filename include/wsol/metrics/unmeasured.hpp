#pragma once

#include <fmt/format.h>

#include <cmath>

#include "wsol/core/error.hpp"
#include "wsol/metrics/result.hpp"

/// A split with no boxes or masks gives a Result that has a classification and notes, and no other score. Its
/// `localization` is a NaN, so that it can never pass for a figure.
namespace wsol {

inline std::optional<double> measured_localization(const Result& result) {
  return std::isnan(result.localization) ? std::nullopt : std::optional(result.localization);
}

/// Such as "MaxBoxAccV2 61.20", for any result.
inline std::string localization_in_words(const Result& result) {
  return measured_localization(result) ? fmt::format("{} {:.2f}", result.metric, result.localization)
                                       : "localization not measured";
}

/// Throws an InputError that names `origin`.
inline void require_localization(const Result& result, std::string_view origin) {
  if (measured_localization(result)) return;
  throw InputError("{} has only a classification, since {} {} had no boxes or masks; add some, and evaluate again",
                   origin, result.dataset, result.split);
}

}  // namespace wsol
