#pragma once

#include <string_view>

#include "wsol/core/limits.hpp"

namespace wsol {

/// Throws an InputError that names `origin` if the text is too long, is nested too deeply, or has an object of too
/// many members. It builds nothing, and leaves the syntax to the parser.
void check_json_limits(std::string_view text, std::string_view origin, std::int64_t max_bytes);

}  // namespace wsol
