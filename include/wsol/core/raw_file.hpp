#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "wsol/core/files.hpp"

namespace wsol {

/// A file read and written at offsets, which any number of threads may do at once. Failures name the file.
class RawFile {
 public:
  enum class Mode { read, write };

  /// Writing creates the file if it is absent, and never shortens it.
  explicit RawFile(fs::path path, Mode mode = Mode::read);
  RawFile(RawFile&& other) noexcept;
  RawFile& operator=(RawFile&&) = delete;
  ~RawFile();

  const fs::path& path() const { return path_; }
  std::int64_t size() const;
  void read(std::int64_t offset, std::span<std::byte> bytes) const;
  std::string read(std::int64_t offset, std::int64_t length) const;
  void write(std::int64_t offset, std::span<const std::byte> bytes) const;

  /// Appends a checksum of all the bytes before it.
  void seal() const;
  /// The checksum at the end of the file.
  std::uint64_t stored_seal() const;
  /// Reads the whole file.
  bool matches_seal() const;
  /// A checksum of the first `length` bytes.
  std::uint64_t digest(std::int64_t length) const;

 private:
  fs::path path_;
  int descriptor_;
};

}  // namespace wsol
