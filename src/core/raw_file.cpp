#include "wsol/core/raw_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>
#include <vector>

#include "wsol/core/checksum.hpp"
#include "wsol/core/error.hpp"

namespace wsol {
namespace {

constexpr std::int64_t seal_bytes = sizeof(std::uint64_t);

}  // namespace

// O_NONBLOCK, so that a pipe in a file's place gives an error and not a wait.
RawFile::RawFile(fs::path path, Mode mode)
    : path_(std::move(path)),
      descriptor_(
          ::open(path_.c_str(), O_CLOEXEC | O_NONBLOCK | (mode == Mode::read ? O_RDONLY : O_RDWR | O_CREAT), 0666)) {
  if (descriptor_ >= 0) return;
  if (mode == Mode::read) throw InputError("cannot read {}: {}", path_, std::strerror(errno));
  throw Error("cannot write {}: {}", path_, std::strerror(errno));
}

RawFile::RawFile(RawFile&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

RawFile::~RawFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::int64_t RawFile::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) throw InputError("cannot read {}: {}", path_, std::strerror(errno));
  return status.st_size;
}

void RawFile::read(std::int64_t offset, std::span<std::byte> bytes) const {
  bool is_reopened = false;
  while (!bytes.empty()) {
    const auto count = ::pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (count > 0) {
      bytes = bytes.subspan(count);
      offset += count;
    } else if (count == 0) {
      throw InputError("{} is truncated", path_);
    } else if (errno == ESTALE && !std::exchange(is_reopened, true)) {
      // On NFS, when a job on another node has published the same shard over this one.
      ::dup3(RawFile(path_).descriptor_, descriptor_, O_CLOEXEC);
    } else if (errno != EINTR) {
      throw InputError("cannot read {}: {}", path_, std::strerror(errno));
    }
  }
}

std::string RawFile::read(std::int64_t offset, std::int64_t length) const {
  std::string bytes(length, '\0');
  read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void RawFile::write(std::int64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const auto count = ::pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw Error("cannot write {}: {}", path_, std::strerror(errno));
    bytes = bytes.subspan(count);
    offset += count;
  }
}

std::uint64_t RawFile::digest(std::int64_t length) const {
  constexpr std::int64_t block = 1 << 20;
  std::vector<std::byte> buffer(std::min(block, length));
  std::uint64_t value = 0;
  for (std::int64_t offset = 0; offset < length; offset += block) {
    const auto piece = std::span(buffer).first(std::min(block, length - offset));
    read(offset, piece);
    value = checksum(piece, value);
  }
  return value;
}

void RawFile::seal() const {
  const auto value = digest(size());
  write(size(), std::as_bytes(std::span(&value, 1)));
}

std::uint64_t RawFile::stored_seal() const {
  std::uint64_t value = 0;
  if (size() >= seal_bytes) read(size() - seal_bytes, std::as_writable_bytes(std::span(&value, 1)));
  return value;
}

bool RawFile::matches_seal() const { return size() > seal_bytes && digest(size() - seal_bytes) == stored_seal(); }

}  // namespace wsol
