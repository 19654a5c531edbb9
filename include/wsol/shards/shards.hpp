#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "wsol/lists/lists.hpp"
#include "wsol/lists/mask_rule.hpp"

/// The stored form of a split, which docs/reference/shards.md specifies.
namespace wsol {

/// The one that is written. All earlier ones are read.
inline constexpr int shard_format_version = 3;
/// A reader keeps every shard of a split open, so this also bounds its open files.
inline constexpr int max_shards = 256;

/// How shards hold their images.
struct Storage {
  enum class Kind { truth, original, resized };  ///< `truth` holds masks but no images.
  Kind kind = Kind::truth;
  int side = 0;  ///< Of resized images.

  /// "truth", "original" or "resized224".
  std::string name() const;
  bool operator==(const Storage&) const = default;
};

/// Some images' lists, and where in their shards their pixels and masks are.
struct ShardTable {
  Storage storage;
  SplitLists lists;                       ///< With every size, unless there are no images.
  std::vector<std::uint64_t> image_ends;  ///< Counted from the start of the shard's images.
  std::vector<std::uint64_t> image_checksums;
  std::vector<std::uint64_t> mask_checksums;
  std::vector<std::uint64_t> file_checksums;  ///< In resized storage, of the files that the pixels came from.
  MaskRule mask_rule;
  StringTable class_runs;  ///< The bytes of each image's ClassMask::runs, if the lists have class masks.

  /// Of each image's file. Empty if they are unknown.
  const std::vector<std::uint64_t>& checksums_of_files() const {
    return storage.kind == Storage::Kind::original ? image_checksums : file_checksums;
  }
};

struct ShardEntry {
  std::uint64_t key = 0;  ///< Covers all that went into the shard, so other content never takes its file's name.
  std::array<std::uint64_t, 2> unused{};
  std::uint64_t seal = 0;
  std::uint64_t images_offset = 0;
  std::uint64_t masks_offset = 0;
};

/// Digests of the sizes, times and inode numbers that a shard's files had when they were last seen to agree with it.
struct SourceStamps {
  std::uint64_t images = 0;
  std::uint64_t masks = 0;

  bool operator==(const SourceStamps&) const = default;
};

/// Where a split's sources were last seen. A root that is unknown is empty, as is a mask root that was not given.
struct SourceRoots {
  std::filesystem::path metadata_root;
  std::filesystem::path data_root;
  std::filesystem::path mask_root;

  bool operator==(const SourceRoots&) const = default;
};

/// A whole split. Its file is written last, and the split exists only from then on.
struct ShardIndex : ShardTable {
  int class_count = 0;
  std::int64_t images_per_shard = 1;
  std::uint64_t list_files_digest = 0;  ///< Of the lists' bytes, which is quick to compare.
  std::uint64_t lists_digest = 0;       ///< SplitLists::digest as they were read.
  std::uint64_t unordered_digest = 0;   ///< SplitLists::unordered_digest.
  std::vector<ShardEntry> shards;

  // An index may lack the following.
  std::vector<std::string> class_names;
  std::uint64_t class_names_digest = 0;  ///< Of their file's bytes.
  std::vector<SourceStamps> stamps;      ///< For each shard.
  SourceRoots roots;
  /// 1 for an image whose masks an earlier version packed though they were unclear, until they have been compared.
  std::vector<std::uint8_t> masks_not_binary;

  std::string shard_name(std::int64_t shard) const;
  /// The shard's first image, and the one after its last.
  std::pair<std::int64_t, std::int64_t> images_of(std::int64_t shard) const;
};

std::filesystem::path index_path(const std::filesystem::path& folder, const Storage& storage);
/// The indexes in a split's folder, sorted by name.
std::vector<std::filesystem::path> find_indexes(const std::filesystem::path& folder);
/// Throws an InputError naming the file if it is damaged or of a newer format.
ShardIndex read_index(const std::filesystem::path& path);

}  // namespace wsol
