#pragma once

#include "wsol/shards/hdf5_file.hpp"
#include "wsol/shards/shards.hpp"

namespace wsol {

/// The arrays and attributes that a shard and an index have in common.
void write_table(Hdf5File& file, const ShardTable& table);
/// Also fills in the seal and the offsets of `entry`.
ShardTable read_shard_table(const fs::path& path, ShardEntry& entry);
void write_index(const fs::path& path, const ShardIndex& index);

/// What a shard's file name has before its key.
std::string shard_prefix(std::int64_t shard, const Storage& storage);
/// Sorted.
std::vector<fs::path> find_hdf5_files(const fs::path& folder, std::string_view prefix);

/// Where an index is kept whose truth is outdated, but whose shards may be the only copy of the images.
fs::path set_aside_path(const fs::path& folder, const Storage& storage);
std::vector<fs::path> find_set_aside(const fs::path& folder);

/// What an error about a damaged file ends with.
inline constexpr const char* damage_remedy =
    "delete that file, and the next run packs it again from the lists and images";

}  // namespace wsol
