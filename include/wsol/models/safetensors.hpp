#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace wsol {

struct StoredTensor {
  std::string dtype;  ///< As the format spells it: "F32", "BF16", "I64" and so on.
  std::vector<std::int64_t> shape;
  std::string_view bytes;  ///< Row-major and little-endian.
};

/// The content of a safetensors file.
struct Safetensors {
  std::string origin;  ///< The file's name, for messages.
  std::map<std::string, std::string> metadata;
  std::map<std::string, StoredTensor> tensors;
  std::vector<std::shared_ptr<const void>> owners;  ///< Keep the tensors' bytes alive.
};

/// A file's bytes, for parse_safetensors. One that is too large, or does not start as the format does, is refused
/// without reading the rest.
std::string read_safetensors_bytes(const std::filesystem::path& path);

/// Checks the whole layout, and the checksum if there is one. Any fault is an InputError naming `origin`.
Safetensors parse_safetensors(std::string content, const std::string& origin);

/// Publishes the file, with a checksum of its tensors and metadata added to the metadata.
void write_safetensors(const std::filesystem::path& path, const Safetensors& file);

}  // namespace wsol
