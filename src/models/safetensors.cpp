#include "wsol/models/safetensors.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "wsol/core/checksum.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/json.hpp"
#include "wsol/core/limits.hpp"

namespace wsol {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr const char* checksum_key = "wsol_checksum";
constexpr std::uint64_t longest_header = 100'000'000;          // The format's own limit.
constexpr std::int64_t largest_file = std::int64_t{32} << 30;  // Every rank holds all of it in memory.
constexpr std::size_t most_dimensions = 64;
constexpr std::size_t telling_bytes = sizeof(std::uint64_t) + 2;  // The header's size, and the shortest header.

std::string content_checksum(const Safetensors& file) {
  std::uint64_t sum = 0;
  for (const auto& [key, value] : file.metadata) {
    if (key != checksum_key) sum = checksum(value, checksum(key, sum));
  }
  for (const auto& [name, tensor] : file.tensors) {
    sum = checksum(tensor.bytes, checksum(fmt::format("{} {} {}", name, tensor.dtype, tensor.shape), sum));
  }
  return fmt::format("{:016x}", sum);
}

StoredTensor parse_tensor(const std::string& name, const nlohmann::json& entry, std::string_view data) {
  static const std::map<std::string, std::uint64_t> value_sizes{{"F64", 8}, {"F32", 4}, {"F16", 2}, {"BF16", 2},
                                                                {"I64", 8}, {"I32", 4}, {"I16", 2}, {"I8", 1},
                                                                {"U8", 1},  {"BOOL", 1}};
  const auto whole_number = [&](const nlohmann::json& value) {
    if (!value.is_number_unsigned()) throw Error("{} has a size or offset that is not a whole number", name);
    return value.get<std::uint64_t>();
  };
  StoredTensor tensor{.dtype = entry.at("dtype").get<std::string>()};
  if (!value_sizes.contains(tensor.dtype)) throw Error("{} has the unsupported type {}", name, tensor.dtype);
  auto size = value_sizes.at(tensor.dtype);
  if (entry.at("shape").size() > most_dimensions) throw Error("{} has more than {} dimensions", name, most_dimensions);
  for (const auto& value : entry.at("shape")) {
    const auto extent = whole_number(value);
    if (extent > data.size() || __builtin_mul_overflow(size, extent, &size)) throw Error("{} is cut off", name);
    tensor.shape.push_back(static_cast<std::int64_t>(extent));
  }
  const auto begin = whole_number(entry.at("data_offsets").at(0));
  const auto end = whole_number(entry.at("data_offsets").at(1));
  if (end > data.size()) throw Error("{} is cut off", name);
  if (begin > end || end - begin != size) throw Error("the offsets of {} do not fit its shape", name);
  tensor.bytes = data.substr(begin, size);
  return tensor;
}

/// From the first `telling_bytes` of a file.
std::uint64_t size_of_header(std::string_view start, std::uint64_t file_size) {
  std::uint64_t size = 0;
  if (file_size < telling_bytes) throw Error("it has only {} bytes", file_size);
  std::memcpy(&size, start.data(), sizeof size);
  if (size > file_size - sizeof size || start[sizeof size] != '{') {
    const bool is_pickle = start.starts_with("PK") || start.starts_with("\x80\x02");
    throw Error("{}", is_pickle ? "it is a PyTorch file; convert it with convert_checkpoint.py" : "it has no header");
  }
  if (size > longest_header) throw Error("its header has {} bytes, and the limit is {}", size, longest_header);
  return size;
}

InputError unreadable(const std::string& origin, const char* cause) {
  return InputError("{} is damaged or not a safetensors file: {}", origin, cause);
}

void parse_into(Safetensors& file, std::string_view content) {
  const auto header_size = size_of_header(content, content.size());
  const auto rest = content.substr(sizeof header_size);
  const auto header = parse_json(rest.substr(0, header_size), "its header");
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__") {
      if (!entry.is_null()) entry.get_to(file.metadata);
    } else {
      file.tensors[name] = parse_tensor(name, entry, rest.substr(header_size));
    }
  }
  const auto recorded = file.metadata.find(checksum_key);
  if (recorded != file.metadata.end() && recorded->second != content_checksum(file)) {
    throw Error("its checksum does not match (after an intended edit, remove {} from its metadata)", checksum_key);
  }
}

}  // namespace

std::string read_safetensors_bytes(const fs::path& path) {
  check_file_size(path, largest_file);
  std::string start(telling_bytes, '\0');
  if (std::error_code absent;
      fs::is_regular_file(path, absent) && std::ifstream(path, std::ios::binary).read(start.data(), telling_bytes)) {
    try {
      size_of_header(start, fs::file_size(path));
    } catch (const Error& error) {
      throw unreadable(path, error.what());
    }
  }
  return read_file(path);
}

Safetensors parse_safetensors(std::string content, const std::string& origin) {
  const auto owner = std::make_shared<const std::string>(std::move(content));
  Safetensors file{.origin = origin, .owners = {owner}};
  try {
    parse_into(file, *owner);
  } catch (const Error& error) {
    throw unreadable(origin, error.what());
  } catch (const nlohmann::json::exception&) {
    throw unreadable(origin, "its header is malformed");
  }
  return file;
}

void write_safetensors(const fs::path& path, const Safetensors& file) {
  auto metadata = file.metadata;
  metadata[checksum_key] = content_checksum(file);
  nlohmann::json header{{"__metadata__", metadata}};
  std::uint64_t offset = 0;
  for (const auto& [name, tensor] : file.tensors) {
    const auto end = offset + tensor.bytes.size();
    header[name] = {{"dtype", tensor.dtype}, {"shape", tensor.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  auto text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');  // Aligns the values, for readers that map the file.
  const std::uint64_t header_size = text.size();

  publish(path, [&](const fs::path& temporary) {
    std::ofstream stream(temporary, std::ios::binary);
    stream.write(reinterpret_cast<const char*>(&header_size), sizeof header_size) << text;
    for (const auto& [name, tensor] : file.tensors) stream << tensor.bytes;
    stream.close();
    if (!stream) throw Error("cannot write {}: {}", path, std::strerror(errno));
  });
}

}  // namespace wsol
