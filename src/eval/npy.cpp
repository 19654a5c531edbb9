#include "npy.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <span>

#include "wsol/core/files.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::uint32_t longest_header = 65535;

struct Header {
  std::string type;  ///< Such as "f4".
  bool is_big_endian = false;
  bool is_column_major = false;
  std::vector<std::size_t> shape;
};

/// The header is a Python dictionary, which other languages' writers space and quote in their own ways.
Header parse_header(std::string text, const fs::path& path) {
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n' || letter == '\t'; });
  std::ranges::replace(text, '"', '\'');
  const auto value = [&](std::string_view key, char end) {
    const auto start = text.find(key);
    const auto stop = start == std::string::npos ? start : text.find(end, start + key.size());
    if (stop == std::string::npos)
      throw InputError("{} has a damaged header, or holds no plain array of numbers", path);
    return std::string_view(text).substr(start + key.size(), stop - start - key.size());
  };
  const auto type = value("'descr':'", '\'');
  const auto order = value("'fortran_order':", 'e');
  if (type.find_first_of("<>|=") != 0 || (order != "Tru" && order != "Fals"))
    throw InputError("{} has a damaged header", path);
  Header header{std::string(type.substr(1)), type.front() == '>', order == "Tru"};
  for (const auto& word : split_words(value("'shape':(", ')'), ",L")) {  // Python 2 wrote 224L.
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), header.shape.emplace_back());
    if (error != std::errc() || end != word.data() + word.size()) throw InputError("{} has a damaged shape", path);
  }
  return header;
}

struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const std::uint64_t magnitude = bits & 0x7FFFU;
    // With its bits in a double's places, only the exponent's bias differs, even for subnormals.
    double value = std::bit_cast<double>(magnitude << 42U) * 0x1p1008;
    if (magnitude >= 0x7C00U) value = magnitude == 0x7C00U ? HUGE_VAL : std::nan("");
    return (bits & 0x8000U) != 0 ? -value : value;
  }
};

template <typename T>
void read_values(std::istream& file, const Header& header, RawMap& map) {
  map.values.resize(map.pixels());
  const auto read_into = [&](std::vector<T>& values) {
    file.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(values.size() * sizeof(T)));
    if (!header.is_big_endian) return;
    for (auto& value : values) std::ranges::reverse(std::as_writable_bytes(std::span(&value, 1)));
  };
  if constexpr (std::is_same_v<T, double>) {
    if (!header.is_column_major) return read_into(map.values);
  }
  thread_local std::vector<T> stored;
  stored.resize(map.pixels());
  read_into(stored);
  const auto widen = [](T value) { return static_cast<double>(value); };
  if (!header.is_column_major) {
    std::ranges::transform(stored, map.values.begin(), widen);
    return;
  }
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) map.values[(y * map.width) + x] = widen(stored[(x * map.height) + y]);
  }
}

struct Type {
  std::string_view name;
  std::size_t bytes;
  void (*read)(std::istream&, const Header&, RawMap&);
};

template <typename T>
constexpr Type type_of(std::string_view name) {
  return {name, sizeof(T), read_values<T>};
}

constexpr std::array types = {type_of<double>("f8"),       type_of<float>("f4"),        type_of<Half>("f2"),
                              type_of<std::uint8_t>("b1"), type_of<std::uint8_t>("u1"), type_of<std::uint16_t>("u2"),
                              type_of<std::int16_t>("i2"), type_of<std::int32_t>("i4"), type_of<std::int64_t>("i8")};

Header read_header(std::istream& file, const fs::path& path) {
  std::array<char, 8> start{};
  file.read(start.data(), start.size());
  if (!std::string_view(start.data(), start.size()).starts_with(magic)) {
    const bool is_zip = start[0] == 'P' && start[1] == 'K';
    throw InputError("{} is {}; save each map with numpy.save", path,
                     is_zip ? "an archive, as numpy.savez and torch.save write" : "not a .npy file");
  }
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) throw InputError("{} is .npy version {}; versions 1 to 3 can be read", path, version);
  std::uint32_t length = 0;
  file.read(reinterpret_cast<char*>(&length), version == 1 ? 2 : 4);
  if (length > longest_header)
    throw InputError("{} has a header of {} bytes; the limit is {}", path, length, longest_header);
  std::string text(length, ' ');
  if (!file.read(text.data(), length)) throw InputError("{} is cut short in its header; save it again", path);
  return parse_header(std::move(text), path);
}

}  // namespace

void read_npy(const fs::path& path, RawMap& map) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) throw InputError("cannot read {}: {}", path, error.message());
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("cannot read {}: {}", path, std::strerror(errno));
  const auto header = read_header(file, path);
  const auto* type = std::ranges::find(types, header.type, &Type::name);
  if (type == types.end()) throw InputError("{} holds values of type {:?}; save the map as float32", path, header.type);
  map.set_shape(header.shape, path);
  const auto needed = static_cast<std::size_t>(file.tellg()) + (map.pixels() * type->bytes);
  if (size < needed) throw InputError("{} is cut short: it has {} of {} bytes; save it again", path, size, needed);
  type->read(file, header, map);
  if (!file) throw InputError("cannot read {}: {}", path, std::strerror(errno));
}

void write_npy(const fs::path& path, const ScoreMap& map) {
  constexpr int header_length = 118;  // So that the values start at byte 128.
  const auto header = fmt::format("{{'descr': '<f8', 'fortran_order': False, 'shape': ({0}, {0}), }}", map_side);
  auto content = fmt::format("{}\x01{:c}{:c}{:c}{:<{}}\n", magic, 0, header_length, 0, header, header_length - 1);
  write_file(path, content.append(reinterpret_cast<const char*>(map.data()), std::span(map).size_bytes()));
}

}  // namespace wsol
