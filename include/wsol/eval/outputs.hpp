#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace wsol {

/// Decides whether a command may write where its flags say. Name its inputs, then claim each output before any work.
/// A claim is an InputError, which names the flag, if the path under any spelling is an input, another output, a file
/// of a run or a sweep, or holds something that this output did not write. Nothing is created or changed.
class OutputGuard {
 public:
  /// Whether an existing file is an earlier output of the same kind. An InputError counts as no.
  using IsOwn = std::function<bool(const std::filesystem::path&)>;

  /// A file or a folder. An empty path is passed over.
  void add_input(std::string flag, const std::filesystem::path& path);

  /// An empty file, as mktemp leaves, may always be replaced.
  void claim_file(const std::string& flag, const std::filesystem::path& path, const IsOwn& is_own);
  /// All the files of write_result.
  void claim_result(const std::string& flag, const std::filesystem::path& path);
  /// A file or folder whose content the caller checks.
  void claim_place(const std::string& flag, const std::filesystem::path& path);

 private:
  struct Place {
    std::string flag;
    std::filesystem::path resolved;
  };

  std::vector<Place> taken_;
};

/// Throws an InputError unless a file can be made at `path`, for which it creates the missing folders.
void check_writable(const std::string& flag, const std::filesystem::path& path);

/// Where `path` leads once its missing folders are made: absolute, and without links or dots.
std::filesystem::path resolve_path(const std::filesystem::path& path);

/// For an IsOwn. False if the file cannot be read.
bool file_starts_with(const std::filesystem::path& path, std::string_view start);

}  // namespace wsol
