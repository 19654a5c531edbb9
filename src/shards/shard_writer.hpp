#pragma once

#include "file_source.hpp"
#include "wsol/core/progress.hpp"

namespace wsol {

/// The lists of one shard's images.
SplitLists lists_of_shard(const ShardIndex& index, std::int64_t shard);

/// Decodes every image and mask of a shard, and publishes it at `path` if all are good. Otherwise returns the
/// bad files.
FileFaults write_shard(const fs::path& path, ShardTable table, const FileSource& source, int threads,
                       Progress& progress);

}  // namespace wsol
