#pragma once

#include <cstdint>
#include <vector>

#include "file_paths.hpp"
#include "wsol/dist/communicator.hpp"

/// A stamp is a digest of what the file system says of some files: their sizes, their times of modification and of
/// change, and their inode numbers. No program can alter or replace a file and keep it. Archives stand in for files
/// that are not in their folder.
namespace wsol {

/// None of the files is there, and no archive is.
inline constexpr std::uint64_t absent_stamp = 0;
/// There are no files to ask about.
inline constexpr std::uint64_t empty_stamp = 1;

/// Of every file of this kind, for each shard. Ranks share the asking. Collective.
std::vector<std::uint64_t> stamp_shards(const SplitLocation& location, const ShardIndex& index, FileKind kind,
                                        const Communicator& group);

}  // namespace wsol
