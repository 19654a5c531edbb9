#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "wsol/core/files.hpp"

namespace HighFive {
class File;
}

namespace wsol {

/// An HDF5 file of contiguous integer arrays. It takes no file lock and records no times, so that the same content
/// gives the same bytes. One thread at a time.
class Hdf5File {
 public:
  enum class Mode { read, create };
  enum class Type { uint8, int32, int64, uint64 };

  Hdf5File(const fs::path& path, Mode mode);
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File();

  void set_attribute(const std::string& name, std::uint64_t value);
  std::uint64_t attribute(const std::string& name) const;

  /// Writes a row for each of `rows`, which consist of numbers of `type`.
  template <typename Row>
  void write(const std::string& name, Type type, const std::vector<Row>& rows) {
    write(name, type, rows.data(), rows.size(), sizeof(Row));
  }
  template <typename Row>
  void read(const std::string& name, Type type, std::vector<Row>& rows) const {
    rows.resize(row_count(name, type, sizeof(Row)));
    read_into(name, type, rows.data());
  }
  /// Makes room for an array of bytes, for the caller to fill. Returns its offset in the file.
  std::uint64_t reserve(const std::string& name, const std::vector<std::size_t>& shape);
  /// Throws if anything could not be written.
  void flush();

 private:
  void write(const std::string& name, Type type, const void* rows, std::size_t count, std::size_t row_bytes);
  std::size_t row_count(const std::string& name, Type type, std::size_t row_bytes) const;
  void read_into(const std::string& name, Type type, void* rows) const;

  std::unique_ptr<HighFive::File> file_;
};

}  // namespace wsol
