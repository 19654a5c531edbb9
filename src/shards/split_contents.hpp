#pragma once

#include "file_source.hpp"
#include "shard_reader.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

struct Split::Contents {
  SplitLocation location;
  ShardIndex index;  ///< Names no shards that exist unless there are `readers`.
  SplitOrigin origin;
  std::vector<ShardReader> readers;
  std::optional<FileSource> files;  ///< In place of the readers, for a split that is not packed.

  const ShardReader& reader_of(std::int64_t image) const { return readers[image / index.images_per_shard]; }
};

}  // namespace wsol
