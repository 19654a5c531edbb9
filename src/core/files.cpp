#include "wsol/core/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include "wsol/core/error.hpp"

namespace wsol {
namespace {

constexpr std::string_view temporary_suffix = ".unpublished";

/// Returns 0, or the error's number.
int sync_to_disk(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const int error = ::fsync(descriptor) == 0 ? 0 : errno;
  ::close(descriptor);
  return error;
}

}  // namespace

std::string read_file(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) throw InputError("cannot read {}: {}", path, error.message());
  std::string content(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(content.data(), static_cast<std::streamsize>(size))) {
    throw InputError("cannot read {}: {}", path, std::strerror(errno));
  }
  return content;
}

std::string read_text(const fs::path& path) {
  auto text = read_file(path);
  if (text.find('\0') != std::string::npos) throw InputError("{} is UTF-16 or binary; save it as UTF-8 text", path);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

void publish(const fs::path& path, const std::function<void(const fs::path&)>& write) {
  const auto folder = fs::absolute(path).parent_path();
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error("cannot create the folder {}: {}", folder, error.message());
  // Random, because processes on different nodes may publish the same file and have the same process id.
  const fs::path temporary = fmt::format("{}.{:08x}{}", path, std::random_device()(), temporary_suffix);
  try {
    write(temporary);
    error.assign(sync_to_disk(temporary), std::generic_category());
    if (!error) fs::rename(temporary, path, error);
    if (error) throw Error("cannot write {}: {}", path, error.message());
  } catch (...) {
    fs::remove(temporary, error);
    throw;
  }
  sync_to_disk(folder);  // Not every file system can sync a folder, and the file is whole either way.
}

void write_file(const fs::path& path, std::string_view content) {
  publish(path, [&](const fs::path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    file << content;
    file.close();
    if (!file) throw Error("cannot write {}: {}", path, std::strerror(errno));
  });
}

bool is_unpublished(const fs::path& path) { return path.extension() == temporary_suffix; }

}  // namespace wsol
