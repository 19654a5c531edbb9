#pragma once

#include <highfive/highfive.hpp>
#include <mutex>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"

namespace wsol::hdf5 {

inline std::mutex library_mutex;

/// Runs `work`, which uses HDF5 on `file`. HDF5 need not be built for threads, and would print its own errors.
template <typename Failure>
auto guarded(const char* verb, const fs::path& file, const auto& work) {
  const std::scoped_lock lock(library_mutex);
  const HighFive::SilenceHDF5 silence;
  try {
    return work();
  } catch (const HighFive::Exception& error) {
    throw Failure("cannot {} {}: {}", verb, file, error.what());
  }
}

auto reading(const fs::path& file, const auto& work) { return guarded<InputError>("read", file, work); }
auto writing(const fs::path& file, const auto& work) { return guarded<Error>("write", file, work); }

struct AccessSettings {
  /// Of the start of each large dataset, in bytes.
  static constexpr hsize_t alignment = 4096;

  void apply(hid_t list) const {
    H5Pset_file_locking(list, false, true);  // Locks fail on some cluster file systems, even for reading.
    H5Pset_alignment(list, alignment, alignment);
    // A compressed stack's chunks span many maps, and would otherwise be unpacked again for each.
    H5Pset_cache(list, 0, 100003, std::size_t{256} << 20U, 1);
  }
};

inline HighFive::FileAccessProps access_settings() {
  HighFive::FileAccessProps access;
  access.add(AccessSettings());
  return access;
}

inline HighFive::File open(const fs::path& path, HighFive::File::AccessMode mode) {
  return HighFive::File(path, mode, access_settings());
}

/// Users' own files have no version, and count as the first.
inline void refuse_newer_version(const HighFive::File& file, int newest) {
  const int version = file.hasAttribute("format_version") ? file.getAttribute("format_version").read<int>() : 1;
  if (version > newest) {
    throw InputError("{} has format version {}, and this wsol_dist reads up to {}; upgrade it", file.getName(), version,
                     newest);
  }
}

}  // namespace wsol::hdf5
