#pragma once

#include <map>
#include <string>
#include <vector>

#include "split_location.hpp"

namespace wsol {

enum class FileKind { image, mask };

/// The paths, as the lists give them, of one shard's files of this kind.
std::vector<std::string_view> listed_files(const ShardIndex& index, std::int64_t shard, FileKind kind);

/// "train-0000.tar" for train-0000.tar/17.jpg, as WebDataset's files are listed. Empty if the path names no archive.
std::string_view archive_named_in(std::string_view path);

/// Where a listed file is if it is unpacked, and what an archive may call it. Any thread may ask.
class FilePaths {
 public:
  explicit FilePaths(const SplitLocation& location);

  const fs::path& folder(FileKind kind) const { return kind == FileKind::image ? location_.images : location_.masks; }
  std::string in_folder(FileKind kind, std::string_view path) const;
  /// The path that the lists have for a file of this name.
  std::string as_listed(const std::string& name) const;
  /// The list that relates ImageNetV2's two sets of names. Empty for any other split.
  const fs::path& mapping_file() const { return mapping_file_; }
  /// What to do about missing files.
  std::string advice() const;

 private:
  void find_sorted_images();

  const SplitLocation& location_;
  fs::path mapping_file_;
  /// ImageNetV2 was released again under other names.
  std::map<std::string, std::string, std::less<>> new_name_of_;
  std::map<std::string, std::string, std::less<>> id_of_;
  /// ImageNet's val is often sorted into class folders, which its ids lack.
  std::map<std::string, std::string, std::less<>> sorted_path_of_;
};

/// These are false too if that cannot be told.
bool is_present(const fs::path& path);
bool is_file(const fs::path& path);

}  // namespace wsol
