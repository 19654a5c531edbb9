#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace wsol::test {

/// A .npy file as NumPy writes it. `shape` is as between Python's brackets.
inline std::string npy_bytes(std::string_view type, std::string_view shape, std::string_view values,
                             bool is_column_major = false, int version = 1) {
  const auto header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}{:30}\n", type,
                                  is_column_major ? "True" : "False", shape, "");
  const auto length = static_cast<std::uint32_t>(header.size());
  return fmt::format("\x93NUMPY{:c}{:c}{}{}{}", version, 0,
                     std::string_view(reinterpret_cast<const char*>(&length), version == 1 ? 2 : 4), header, values);
}

}  // namespace wsol::test
