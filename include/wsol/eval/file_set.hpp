#pragma once

#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

namespace wsol {

/// Files that change together or not at all. Each is written and synced beside its place first, so a full disk fails
/// before anything has changed. Only a kill between the renames of `commit` can part them.
class FileSet {
 public:
  FileSet() = default;
  FileSet(const FileSet&) = delete;
  FileSet& operator=(const FileSet&) = delete;
  /// Removes whatever was not committed.
  ~FileSet();

  /// `write` fills a temporary file, as in `publish`. A later call for the same path replaces an earlier one.
  void fill(const std::filesystem::path& path, const std::function<void(const std::filesystem::path&)>& write);
  void write(const std::filesystem::path& path, std::string_view content);
  void remove(const std::filesystem::path& path);

  /// Makes the changes in order, and undoes them if one fails. The last file is never absent on the way.
  void commit();

 private:
  struct Change {
    std::filesystem::path path;
    std::filesystem::path staged;   ///< Empty to remove the file.
    std::filesystem::path earlier;  ///< Where the file that was there is kept until all changes are made.
    bool is_in_place = false;
  };

  Change& add_change(const std::filesystem::path& path);
  void undo();

  std::vector<Change> changes_;
};

}  // namespace wsol
