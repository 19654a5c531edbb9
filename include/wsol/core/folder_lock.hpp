#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <thread>

namespace wsol {

/// Keeps other processes from writing a folder. The kernel holds the lock, so it ends with the process however that
/// ends, and cannot go stale. Where locks are missing or do not reach other nodes, a holder is still noticed: it
/// rewrites the lock's file every few seconds.
class FolderLock {
 public:
  static constexpr const char* file_name = ".lock";

  /// Creates the folder if needed. Throws an InputError if another process has it. If the last holder was killed on
  /// another node, it takes 10 seconds to see that it is gone.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// "process 12 on node3" if some process holds the folder. Changes nothing and does not wait, so where locks do not
  /// reach other nodes, a holder that was killed there still counts for a minute.
  static std::optional<std::string> holder_of(const std::filesystem::path& folder);

 private:
  void acquire(const std::filesystem::path& folder) const;

  int descriptor_ = -1;
  std::jthread heartbeat_;
};

}  // namespace wsol
