#pragma once

#include <filesystem>

namespace wsol {

/// Keeps other processes from writing a folder. The kernel holds the lock, so it ends with the process however that
/// ends, and cannot go stale. On a file system without locks it warns and protects nothing.
class FolderLock {
 public:
  static constexpr const char* file_name = ".lock";

  /// Creates the folder if needed. Throws an InputError if another process has it.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_ = -1;
};

}  // namespace wsol
