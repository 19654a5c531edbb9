#pragma once

#include <cstdint>
#include <span>

#include "wsol/core/checksum.hpp"

namespace wsol {

/// A checksum of several values, which must have no padding.
class Digest {
 public:
  template <typename Range>
  Digest& add_all(const Range& values) {
    value_ = checksum(std::as_bytes(std::span(values)), value_);
    return *this;
  }
  Digest& add(std::uint64_t number) { return add_all(std::span(&number, 1)); }
  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

}  // namespace wsol
