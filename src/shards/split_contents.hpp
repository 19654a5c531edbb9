#pragma once

#include "shard_reader.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

struct Split::Contents {
  std::string dataset;
  std::string name;
  ShardIndex index;  ///< With no shards if the lists alone were enough.
  SplitOrigin origin;
  std::vector<ShardReader> readers;

  const ShardReader& reader_of(std::int64_t image) const { return readers[image / index.images_per_shard]; }
};

}  // namespace wsol
