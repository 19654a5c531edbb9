#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace wsol {

/// A regular file in an archive, or a link.
struct ArchiveMember {
  std::string path;  ///< A member m of an inner tar, dir/name.tar, is dir/name/m.
  std::int64_t size = 0;
  std::optional<std::int64_t> offset;  ///< Of its bytes in the archive's file, unless they are compressed.
  std::function<std::string()> read;   ///< Its bytes. Once at most, and only during the visit.
  /// For a hard or symbolic link, the path in the archive that it leads to. Empty if it leads outside.
  std::optional<std::string> link;
};

/// Visits the files and links of a tar, compressed tar or zip archive, and those of the tars within a plain tar for
/// which `enters(name)` is true. Paths that lead outside the archive are passed over. Nothing is written.
/// An archive that is damaged, cut short or not one at all is an InputError.
void scan_archive(const std::filesystem::path& path, const std::function<void(const ArchiveMember&)>& visit,
                  const std::function<bool(const std::string& name)>& enters = nullptr);

/// Where `path` leads, given each link's path and target. Empty if it leads outside the archive or in a circle.
std::string follow_links(std::string path, const std::map<std::string, std::string>& target_of_link);

/// Reads the archive to its end, and throws an InputError if it is cut short, fails its own checksums or is none. The
/// error calls it `name`, and explains the web page that a failed download leaves.
void check_archive_is_whole(const std::filesystem::path& path, const std::string& name);

}  // namespace wsol
