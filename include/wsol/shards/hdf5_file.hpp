#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"

namespace HighFive {
class File;
}

namespace wsol {

/// HDF5 could not read a file.
class UnreadableHdf5 : public InputError {
 public:
  UnreadableHdf5(const fs::path& path, const std::string& reason)
      : InputError("cannot read {}: {}", path, reason), reason_(reason) {}

  const char* reason() const { return reason_.what(); }

 private:
  std::runtime_error reason_;  ///< Which, unlike a string, is copied without throwing.
};

/// An open HDF5 file. It takes no file lock and records no times, so that the same content gives the same bytes. Any
/// thread may call it: HDF5 need not be built for threads, so all files share one mutex. The library's failures are an
/// UnreadableHdf5 in reading and an Error in writing, and nothing is printed.
class Hdf5File {
 public:
  /// `in_memory` is as `create`, but nothing touches the disk, and the path only names the file in errors.
  enum class Mode { read, create, in_memory };
  enum class Type { uint8, int32, int64, uint64, float64 };

  /// Errors name `shown_as`, if it is given: the file that a temporary one will become.
  Hdf5File(const fs::path& path, Mode mode, const fs::path& shown_as = {});
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File();

  /// False only for a file that can be read and is something else.
  static bool is_hdf5(const fs::path& path);

  /// The attribute `format_version`, or 1 if there is none. One above `newest` is an InputError.
  int format_version(int newest) const;
  /// Whether there is an array or an attribute of this name.
  bool has(const std::string& name) const;

  /// Returns `work(HighFive::File&)`, run under the mutex, for whatever the members below do not offer.
  template <typename Work>
  auto use(Work work) const {
    using Value = std::invoke_result_t<Work, HighFive::File&>;
    if constexpr (std::is_void_v<Value>) {
      guarded([&] { work(*file_); });
    } else {
      std::optional<Value> value;
      guarded([&] { value.emplace(work(*file_)); });
      return std::move(*value);
    }
  }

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
  /// Makes room for a contiguous array, for the caller to fill. Returns its offset in the file.
  std::uint64_t reserve(const std::string& name, const std::vector<std::size_t>& shape, Type type = Type::uint8);
  /// Throws if anything could not be written.
  void flush();
  /// The whole file. Needs Mode::in_memory.
  std::string bytes() const;

 private:
  void guarded(const std::function<void()>& work) const;
  void write(const std::string& name, Type type, const void* rows, std::size_t count, std::size_t row_bytes);
  std::size_t row_count(const std::string& name, Type type, std::size_t row_bytes) const;
  void read_into(const std::string& name, Type type, void* rows) const;

  fs::path name_;
  Mode mode_;
  std::unique_ptr<HighFive::File> file_;
};

}  // namespace wsol
