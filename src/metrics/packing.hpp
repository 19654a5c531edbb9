#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "wsol/core/checksum.hpp"
#include "wsol/core/error.hpp"
#include "wsol/records/formats.hpp"

/// Values as bytes: a signature, a 32-bit version, the values, and a 64-bit checksum of all that. Numbers are
/// little-endian, and a string or vector is its 32-bit length and then its elements.
namespace wsol::packing {

static_assert(std::endian::native == std::endian::little);

template <typename T>
concept Plain = std::is_trivially_copyable_v<T>;

class Writer {
 public:
  Writer(std::string_view signature, const Format& format) : bytes_(signature), version_(format.version) {
    put(version_);
  }

  std::uint32_t version() const { return version_; }
  void operator()(const auto&... values) { (put(values), ...); }

  std::string finish() && {
    put(checksum(bytes_));
    return std::move(bytes_);
  }

 private:
  template <typename T>
  void put(const T& value) {
    if constexpr (Plain<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      put(static_cast<std::uint32_t>(value.size()));
      bytes_.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(value[0]));
    }
  }

  std::string bytes_;
  std::uint32_t version_;
};

/// Every fault is an InputError that names `origin`. Nothing is allocated that the bytes do not bear out.
class Reader {
 public:
  Reader(std::string_view bytes, std::string_view signature, const Format& format, std::string origin)
      : rest_(bytes), origin_(std::move(origin)) {
    require(take(signature.size()) == signature);
    get(version_);
    format.check(version_, origin_);
    std::uint64_t sum = 0;
    require(rest_.size() >= sizeof sum);
    rest_.remove_suffix(sizeof sum);
    std::memcpy(&sum, rest_.data() + rest_.size(), sizeof sum);
    require(sum == checksum(bytes.substr(0, bytes.size() - sizeof sum)));
  }

  void operator()(auto&... values) { (get(values), ...); }
  std::uint32_t version() const { return version_; }
  bool is_at_end() const { return rest_.empty(); }
  void require(bool condition) const {
    if (!condition) throw InputError("{} is damaged or cut short", origin_);
  }

 private:
  std::string_view take(std::size_t count) {
    require(count <= rest_.size());
    const auto taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <typename T>
  void get(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      value = take(1).front() != 0;
    } else if constexpr (Plain<T>) {
      const auto bytes = take(sizeof value);
      std::memcpy(&value, bytes.data(), bytes.size());
    } else {
      std::uint32_t length = 0;
      get(length);
      const auto elements = take(length * sizeof(value[0]));
      value.resize(length);
      elements.copy(reinterpret_cast<char*>(value.data()), elements.size());
    }
  }

  std::string_view rest_;
  std::string origin_;
  std::uint32_t version_ = 0;
};

}  // namespace wsol::packing
