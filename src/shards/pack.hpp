#pragma once

#include <optional>

#include "comparison.hpp"

namespace wsol {

/// An index, and how it stands to its sources.
struct ComparedIndex {
  ShardIndex index;
  Comparison comparison;
};

struct Repacking {
  Storage storage;
  /// An index of this storage, whose shards are kept where they still agree with the lists and files.
  std::optional<ComparedIndex> earlier;
  bool have_images_changed = false;
};

/// Writes those shards of the split that are not there yet, and then its index. Collective.
void pack_split(const SplitLocation& location, Repacking repacking, const Communicator& group);

/// Copies the shards to the stage root, each once per node, and returns the folder of the copies. Collective.
fs::path stage_shards(const SplitLocation& location, const ShardIndex& index, const Communicator& group);

}  // namespace wsol
