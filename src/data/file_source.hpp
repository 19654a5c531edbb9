#pragma once

#include <map>
#include <optional>

#include "raw_file.hpp"
#include "split_location.hpp"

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
  struct Place {
    std::int64_t offset = 0;
    std::int64_t size = 0;
    std::int16_t archive = -1;
    std::int16_t depth = 0;  ///< The leading folders of the member's path that the id lacks.
    bool is_spooled = false;
  };

  void read_new_names();
  void scan(std::int16_t archive, const std::string& prefix);
  fs::path in_folder(Kind kind, std::string_view path) const;
  const Place* in_archive(std::string_view path) const;

  const SplitLocation& location_;
  /// ImageNetV2 was released again under other names.
  std::map<std::string, std::string, std::less<>> new_name_of_;
  std::map<std::string, std::string, std::less<>> id_of_;
  std::vector<RawFile> archives_;
  StringTable wanted_;  ///< What the folders lack.
  std::optional<StringLookup> lookup_;
  std::vector<Place> places_;
  /// Compressed members can only be read in the archive's order, so they are copied to this file, which has no name.
  std::optional<RawFile> spool_;
};

}  // namespace wsol
