#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/core/files.hpp"
#include "wsol/core/folder_lock.hpp"

namespace wsol {

/// What a command writes. It names its inputs and claims each place before any work, locks the folders that it fills
/// over time, writes files aside, and commits them together.
class Output {
 public:
  /// Whether what is there is an earlier output of the same kind. An InputError counts as no.
  using IsOwn = std::function<bool(const fs::path&)>;

  Output() = default;
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  /// Removes whatever was not committed, and unlocks.
  ~Output();

  /// A file or a folder. An empty path is passed over.
  void add_input(std::string flag, const fs::path& path);

  /// A claim changes nothing. It is an InputError, which names the flag, if the path under any spelling is an input,
  /// another output or a file of a run or a sweep. The caller checks what the place holds.
  void claim_place(const std::string& flag, const fs::path& path);
  /// Also refuses a file that is not its own. An empty one, as mktemp leaves, may always be replaced.
  void claim_file(const std::string& flag, const fs::path& path, const IsOwn& is_own);
  /// Likewise for a folder.
  void claim_folder(const std::string& flag, const fs::path& path, const IsOwn& is_own);

  /// Creates the folder if needed. Throws an InputError if another job is writing it.
  void lock(const fs::path& folder) { locks_.push_back(std::make_shared<FolderLock>(folder)); }

  /// These take effect at `commit`, so a full disk fails before anything has changed. `write` fills a temporary file,
  /// as in `publish`. A later call for the same path replaces an earlier one.
  void fill(const fs::path& path, const std::function<void(const fs::path&)>& write);
  void write(const fs::path& path, std::string_view content);
  void remove(const fs::path& path);

  /// Makes the changes in order, and undoes them if one fails. The last file marks the output as complete, and is
  /// never absent on the way.
  void commit();

 private:
  struct Place {
    std::string flag;
    fs::path resolved;
  };
  struct Change {
    fs::path path;
    fs::path staged;   ///< Empty to remove the file.
    fs::path earlier;  ///< Where the file that was there is kept until all changes are made.
    bool is_in_place = false;
  };

  Change& add_change(const fs::path& path);
  void undo();

  std::vector<Place> taken_;
  std::vector<std::shared_ptr<FolderLock>> locks_;
  std::vector<Change> changes_;
};

/// A new name beside `path` for which is_unpublished holds.
fs::path aside_name(const fs::path& path);

/// Throws an InputError unless a file can be made at `path`, for which it creates the missing folders.
void check_writable(const std::string& flag, const fs::path& path);

/// Where `path` leads once its missing folders are made: absolute, and without links or dots.
fs::path resolve_path(const fs::path& path);

/// For an IsOwn. False if the file cannot be read.
bool file_starts_with(const fs::path& path, std::string_view start);

/// Whether a folder is absent, or holds only what a killed job leaves: a lock and unpublished files.
bool is_unused_folder(const fs::path& folder);

}  // namespace wsol
