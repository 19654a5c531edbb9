#pragma once

#include "pack.hpp"

namespace wsol {

/// How a split's shards stand to its sources.
struct ShardState {
  std::optional<ComparedIndex> current;  ///< An index that agrees with them, and serves the request.
  fs::path path;                         ///< Its file.
  Repacking repacking;                   ///< What packing would start from, if there is none.
};

/// Looks for shards that serve images of `side`, or truth alone if that is 0. Writes nothing. If there are none, and no
/// lists to make them from, it throws an InputError. Collective.
ShardState inspect(const SplitLocation& location, int side, const Communicator& group);

/// The index that `inspect` finds, after packing if need be. Collective.
ComparedIndex find_or_pack(const SplitLocation& location, int side, const Communicator& group);

}  // namespace wsol
