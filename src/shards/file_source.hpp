#pragma once

#include <map>
#include <optional>
#include <set>

#include "split_location.hpp"
#include "wsol/core/raw_file.hpp"

namespace wsol {

/// The bytes of a split's images and masks. Each comes from its folder, or if it is not there from an archive. Any
/// number of threads may read at once.
class FileSource {
 public:
  enum class Kind { image, mask };

  /// Finds in the archives what this rank needs to pack `shards`.
  FileSource(const SplitLocation& location, const ShardIndex& index, std::span<const std::int64_t> shards);

  /// These throw an InputError naming the file if it is missing or over the limit.
  std::int64_t size(Kind kind, std::string_view path) const;
  std::string read(Kind kind, std::string_view path) const;
  /// The file as errors name it.
  std::string origin(Kind kind, std::string_view path) const;
  /// What to do about missing files.
  std::string advice() const;

 private:
  /// Of a file that the folders lack.
  struct Place {
    std::uint64_t path_hash = 0;  ///< In place of the path, which would double the memory that packing needs.
    std::int64_t offset = 0;      ///< In the archive; or, complemented, in the spool.

    std::uint32_t size = 0;  ///< At most a little over the limit.
    std::int16_t depth = 0;  ///< The leading folders of the member's path that the id lacks.
    std::optional<std::uint8_t> archive;
  };

  void read_new_names();
  void scan(std::uint8_t archive, const std::string& prefix, const std::set<std::string>& folders);
  /// Its index in `places_`.
  std::optional<std::size_t> find(const std::string& normal_path) const;
  fs::path in_folder(Kind kind, std::string_view path) const;
  const Place* in_archive(std::string_view path) const;

  const SplitLocation& location_;
  /// ImageNetV2 was released again under other names.
  std::map<std::string, std::string, std::less<>> new_name_of_;
  std::map<std::string, std::string, std::less<>> id_of_;
  std::vector<RawFile> archives_;
  std::vector<Place> places_;  ///< Sorted by hash.
  /// Compressed members can only be read in the archive's order, so they are copied to this file, which has no name.
  std::optional<RawFile> spool_;
};

}  // namespace wsol
