#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "wsol/core/error.hpp"
#include "wsol/core/json_limits.hpp"

/// The one way in which JSON is read. A target that includes this links nlohmann_json itself.
namespace wsol {

/// Text that is not JSON, or is past a limit of limits.hpp, is an InputError that names `origin`. `filter` is the
/// library's parser callback, with which a large file need not be kept whole.
template <typename Json = nlohmann::json>
Json parse_json(std::string_view text, std::string_view origin, std::int64_t max_bytes = max_json_bytes,
                typename Json::parser_callback_t filter = nullptr) {
  check_json_limits(text, origin, max_bytes);
  try {
    return Json::parse(text, std::move(filter));
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{} is damaged or not JSON: {:.300}", origin, error.what());
  }
}

template <typename Json = nlohmann::json>
Json read_json(const fs::path& path, std::int64_t max_bytes = max_json_bytes) {
  return parse_json<Json>(read_text(path, max_bytes), path.string(), max_bytes);
}

}  // namespace wsol
