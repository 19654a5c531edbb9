#pragma once

#include <optional>

#include "file_source.hpp"
#include "pack.hpp"

/// Shards that are already there, and need not be written again.
namespace wsol {

/// Whether the earlier index's shard of this number is what packing `index` would give.
bool can_keep(const ComparedIndex& earlier, const ShardIndex& index, std::int64_t shard);

/// The key of a file in the split's folder that holds just what this shard would, though it was packed from files with
/// other stamps: by a job that broke off before they were copied anew, for example. It reads the files.
std::optional<std::uint64_t> find_equal_shard(const SplitLocation& location, const ShardIndex& index,
                                              std::int64_t shard, const FileSource& source);

}  // namespace wsol
