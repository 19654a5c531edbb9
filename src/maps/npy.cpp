#include "wsol/maps/npy.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <span>

#include "half.hpp"
#include "pickled_maps.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::uint32_t longest_header = 65535;
constexpr std::uintmax_t most_dictionary_bytes = std::uintmax_t{1} << 30U;

struct Header {
  std::string type;  ///< Such as "f4".
  bool is_big_endian = false;
  bool is_column_major = false;
  std::vector<std::size_t> shape;
};

/// The header is a Python dictionary, which other languages' writers space and quote in their own ways.
class HeaderText {
 public:
  HeaderText(std::string text, fs::path path) : text_(std::move(text)), path_(std::move(path)) {
    std::erase_if(text_, [](char letter) { return letter == ' ' || letter == '\n' || letter == '\t'; });
    std::ranges::replace(text_, '"', '\'');
  }

  Header parse() const {
    const auto type = between("'descr':'", "'");
    const bool has_byte_order = type.find_first_of("<>|=") == 0;
    const auto order = between("'fortran_order':", ",}");
    if (!has_byte_order || (order != "True" && order != "False")) throw InputError("{} has a damaged header", path_);
    return {.type = std::string(type.substr(1)),
            .is_big_endian = type.front() == '>',
            .is_column_major = order == "True",
            .shape = shape()};
  }

 private:
  /// What follows `opening`, up to any of the `closing` letters.
  std::string_view between(std::string_view opening, std::string_view closing) const {
    if (const auto found = text_.find(opening); found != std::string::npos) {
      const auto rest = std::string_view(text_).substr(found + opening.size());
      if (const auto end = rest.find_first_of(closing); end != std::string_view::npos) return rest.substr(0, end);
    }
    throw InputError("{} has a damaged header, or holds no plain array of numbers", path_);
  }

  std::vector<std::size_t> shape() const {
    std::vector<std::size_t> sides;
    for (const auto& word : split_words(between("'shape':(", ")"), ",L")) {  // Python 2 wrote 224L.
      std::size_t side = 0;
      const auto* word_end = word.data() + word.size();
      const auto [end, error] = std::from_chars(word.data(), word_end, side);
      if (error != std::errc() || end != word_end) throw InputError("{} has a damaged shape", path_);
      sides.push_back(side);
    }
    return sides;
  }

  std::string text_;
  fs::path path_;
};

template <typename T>
void read_values(std::istream& file, const Header& header, RawMap& map) {
  map.values.resize(map.pixels());
  map.significant_bits = std::is_same_v<T, Half>
                             ? Half::significant_bits
                             : std::numeric_limits<std::conditional_t<std::is_same_v<T, float>, float, double>>::digits;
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
  return HeaderText(std::move(text), path).parse();
}

/// Also gives its size.
std::ifstream open_npy(const fs::path& path, std::uintmax_t& size) {
  std::error_code error;
  size = fs::file_size(path, error);
  if (error) throw InputError("cannot read {}: {}", path, error.message());
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("cannot read {}: {}", path, std::strerror(errno));
  return file;
}

}  // namespace

bool read_npy_dictionary(const fs::path& path, ClassMaps& maps) {
  std::uintmax_t size = 0;
  auto file = open_npy(path, size);
  if (!read_header(file, path).type.starts_with('O')) return false;
  if (size > most_dictionary_bytes) throw InputError("{} is over the limit of {} bytes", path, most_dictionary_bytes);
  thread_local std::string buffer;
  buffer.resize(std::max<std::size_t>(buffer.size(), size));
  file.read(buffer.data(), static_cast<std::streamsize>(size));
  parse_pickled_maps(std::string_view(buffer).substr(0, file.gcount()), path.string(), maps);
  return true;
}

void read_npy(const fs::path& path, RawMap& map) {
  std::uintmax_t size = 0;
  auto file = open_npy(path, size);
  const auto header = read_header(file, path);
  if (header.type.starts_with('O')) {
    throw InputError(
        "{} holds a pickled Python object, such as a dictionary or a list, which is never unpickled; save the map's "
        "array alone. A dictionary of an image's maps is read only for lists with several classes or class masks",
        path);
  }
  const auto* type = std::ranges::find(types, header.type, &Type::name);
  if (type == types.end()) throw InputError("{} holds values of type {:?}; save the map as float32", path, header.type);
  map.set_shape(header.shape, path);
  const auto needed = static_cast<std::size_t>(file.tellg()) + (map.pixels() * type->bytes);
  if (size < needed) throw InputError("{} is cut short: it has {} of {} bytes; save it again", path, size, needed);
  type->read(file, header, map);
  if (!file) throw InputError("cannot read {}: {}", path, std::strerror(errno));
}

void write_npy(const fs::path& path, const ScoreMap& map) {
  constexpr std::uint16_t header_length = 118;  // So that the values start at byte 128.
  constexpr std::array<char, 2> version{1, 0};
  auto header = fmt::format("{{'descr': '<f8', 'fortran_order': False, 'shape': ({0}, {0}), }}", map_side);
  header.resize(header_length, ' ');
  header.back() = '\n';

  std::string content(magic);
  content.append(version.data(), version.size());
  content.append(reinterpret_cast<const char*>(&header_length), sizeof header_length);
  content.append(header);
  content.append(reinterpret_cast<const char*>(map.data()), std::span(map).size_bytes());
  write_file(path, content);
}

}  // namespace wsol
