#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "wsol/metrics/result.hpp"

namespace wsol {

/// Ties a result to the file of its outcomes, which lies beside it.
struct OutcomesLink {
  std::string file;
  std::string checksum;
};

struct ResultJson {
  Result result;  ///< Without outcomes.
  std::optional<OutcomesLink> outcomes;
};

std::string format_result_json(const Result& result, const std::optional<OutcomesLink>& outcomes);

/// Takes every earlier version. InputErrors name `origin`.
ResultJson parse_result_json(std::string_view text, const std::string& origin);

}  // namespace wsol
