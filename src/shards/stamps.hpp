#pragma once

#include <cstdint>
#include <vector>

#include "file_paths.hpp"

/// A stamp is a digest of what the file system says of some files: their sizes, their times of modification and of
/// change, and their inode numbers. No program can alter or replace a file and keep it. Archives stand in for files
/// that are not in their folder.
namespace wsol {

/// None of the files is there, and no archive is.
inline constexpr std::uint64_t absent_stamp = 0;
/// There are no files to ask about.
inline constexpr std::uint64_t empty_stamp = 1;

/// Asking about every image of a larger split would take minutes on a cluster's file system.
inline constexpr std::int64_t most_images_always_checked = 100'000;

/// Of every file of this kind, for each shard.
std::vector<std::uint64_t> stamp_shards(const SplitLocation& location, const ShardIndex& index, FileKind kind);

/// Of some thousand images spread over the split, and of the folders of all. A folder's times change when a file in
/// it is added, deleted or renamed, so only a file that is rewritten in place can escape it.
std::uint64_t stamp_sample(const SplitLocation& location, const ShardIndex& index);

/// Whether the images agree with all that an index of the first release knows: the sizes of each shard's first few.
bool matches_first_release_stamps(const SplitLocation& location, const ShardIndex& index);

}  // namespace wsol
