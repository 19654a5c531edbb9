#include "wsol/core/limits.hpp"

#include <utility>

#include "wsol/core/error.hpp"

namespace wsol {

void check_size(std::string_view origin, std::uint64_t bytes, std::int64_t max_bytes) {
  if (std::cmp_less_equal(bytes, max_bytes)) return;
  constexpr double mebibyte = 1 << 20;
  throw InputError("{} is too large: it has {} bytes, and the limit for such a file is {:g} MiB", origin, bytes,
                   static_cast<double>(max_bytes) / mebibyte);
}

void check_file_size(const fs::path& path, std::int64_t max_bytes) {
  std::error_code unreadable;
  const auto bytes = fs::file_size(path, unreadable);
  if (!unreadable) check_size(path.string(), bytes, max_bytes);
}

std::string read_text(const fs::path& path, std::int64_t max_bytes) {
  check_file_size(path, max_bytes);
  return read_text(path);
}

}  // namespace wsol
