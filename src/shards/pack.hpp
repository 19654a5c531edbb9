#pragma once

#include "split_location.hpp"
#include "wsol/dist/communicator.hpp"

namespace wsol {

/// Writes those shards of the split that are not there yet, and then its index. Collective.
void pack_split(const SplitLocation& location, const Storage& storage, const Communicator& group);

/// Copies the shards to the stage root, each once per node, and returns the folder of the copies. Collective.
fs::path stage_shards(const SplitLocation& location, const ShardIndex& index, const Communicator& group);

}  // namespace wsol
