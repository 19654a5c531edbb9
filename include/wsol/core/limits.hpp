#pragma once

#include <cstdint>
#include <string>

#include "wsol/core/files.hpp"

/// Limits on the files that users bring. Each is far above any real file, and docs/reference/limits.md states them.
namespace wsol {

inline constexpr std::int64_t max_settings_bytes = std::int64_t{1} << 20;
inline constexpr std::int64_t max_json_bytes = std::int64_t{256} << 20;
inline constexpr std::int64_t max_list_bytes = std::int64_t{2} << 30;
inline constexpr std::int64_t max_line_bytes = std::int64_t{1} << 20;
/// Of JSON's arrays and objects, and XML's elements.
inline constexpr int max_nesting = 64;
/// An object that keeps its members' order takes quadratic time to build.
inline constexpr int max_json_members = 20'000;

/// Throws an InputError that names `origin` and the limit if `bytes` is above it.
void check_size(std::string_view origin, std::uint64_t bytes, std::int64_t max_bytes);

/// As check_size, without reading the file. A file that is absent passes, for its reader to report.
void check_file_size(const fs::path& path, std::int64_t max_bytes);

/// read_text, for a file within the limit.
std::string read_text(const fs::path& path, std::int64_t max_bytes);

}  // namespace wsol
