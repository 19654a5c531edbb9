#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace wsol {

/// Reads numbers from a file's bytes. A number past their end is an InputError that names `origin`.
struct Header {
  std::string_view bytes;
  std::string_view origin;
  bool is_big_endian = false;

  std::int64_t operator()(std::size_t start, std::size_t length) const;
};

/// Nothing unless the bytes start as a TIFF does.
std::optional<Header> tiff_header(std::string_view bytes, std::string_view origin);

/// Where the value of this tag stands in a TIFF's first directory.
std::optional<std::size_t> find_tiff_tag(const Header& at, int tag);

}  // namespace wsol
