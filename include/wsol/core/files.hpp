#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace wsol {

namespace fs = std::filesystem;

/// The bytes of a file. Throws an InputError naming it if it cannot be read or is not a regular file.
std::string read_file(const fs::path& path);

/// As read_file, without the UTF-8 byte order mark that Windows editors add. UTF-16 and binary data are InputErrors.
std::string read_text(const fs::path& path);

/// Makes `path` appear whole or not at all: `write` fills a temporary file beside it, which is then synced and
/// renamed. Missing folders are created. On failure the earlier file is untouched and the temporary one removed.
void publish(const fs::path& path, const std::function<void(const fs::path& temporary)>& write);

/// Publishes a file with this content.
void write_file(const fs::path& path, std::string_view content);

/// Whether this is the name of a temporary file that `publish` leaves when its process is killed.
bool is_unpublished(const fs::path& path);

}  // namespace wsol
