#pragma once

#include <optional>
#include <set>

#include "file_fault.hpp"
#include "file_paths.hpp"
#include "wsol/core/raw_file.hpp"
#include "wsol/fetch/archive.hpp"

namespace wsol {

/// The bytes of a split's images and masks. Each comes from its folder, or if it is not there from an archive. Any
/// number of threads may read at once.
class FileSource {
 public:
  /// Finds in the archives the files of these kinds that `shards` are made from.
  FileSource(const SplitLocation& location, const ShardIndex& index, std::span<const std::int64_t> shards,
             std::initializer_list<FileKind> kinds = {FileKind::image, FileKind::mask});

  /// These throw a MissingFile, or an InputError naming the file if it is unreadable or over the limit.
  std::int64_t size(FileKind kind, std::string_view path) const;
  std::string read(FileKind kind, std::string_view path) const;
  /// The file as errors name it.
  std::string origin(FileKind kind, std::string_view path) const;
  /// An image's truth, from all its mask files. Those that are bad or unclear are added to `faults`.
  TruthMask read_mask(const SplitLists& lists, std::int64_t image, FileFaults& faults) const;
  /// The image's entry of ShardTable::class_runs. Empty after a fault.
  std::string read_class_runs(const SplitLists& lists, std::int64_t image, FileFaults& faults) const;

 private:
  /// Of a file that the folders lack.
  struct Place {
    enum class State : std::uint8_t { not_found, in_archive, in_spool, broken_link };

    std::uint64_t path_hash = 0;  ///< In place of the path, which would double the memory that packing needs.
    std::int64_t offset = 0;
    std::uint32_t size = 0;  ///< At most a little over the limit.
    std::int32_t archive = 0;
    std::int16_t depth = 0;  ///< The leading folders of the member's path that the id lacks.
    State state = State::not_found;
  };

  void scan(int archive, const std::set<std::string>& folders);
  /// A second pass, since a target may come before its link. `linked` has the places whose member is a link.
  void scan_link_targets(int archive, const std::map<std::string, std::string>& target_of_link,
                         const std::map<Place*, std::string>& linked);
  /// The place, if any, that is to be filled from a member of this name. Sets its archive and depth.
  Place* claim(const std::string& member_path, int archive);
  void fill(Place& place, const ArchiveMember& member);
  /// Its index in `places_`.
  std::optional<std::size_t> find(const std::string& normal_path) const;
  const Place* in_archive(std::string_view path) const;

  const SplitLocation& location_;
  FilePaths paths_;
  MaskRule mask_rule_;
  std::vector<SplitLocation::Archive> archives_;
  std::vector<Place> places_;  ///< Sorted by hash.
  /// Compressed members can only be read in the archive's order, so they are copied to this file, which has no name.
  std::optional<RawFile> spool_;
};

}  // namespace wsol
