#pragma once

#include <optional>

#include "split_location.hpp"

namespace wsol {

/// What an index says of its split, whatever its storage.
struct IndexSummary {
  explicit IndexSummary(const ShardIndex& index);

  Storage storage;
  std::uint64_t truth;
  std::optional<std::uint64_t> images;
};

/// How much is known of the images, after packing.
enum class ImagesAtHand { no, unchanged, changed };

/// An index of another storage that disagrees with `current` would be taken for the split once the sources are gone.
/// It is deleted if the images are at hand, and otherwise set aside. Its shards stay, since a job may be reading them.
void retire_other_indexes(const fs::path& folder, const IndexSummary& current, ImagesAtHand images);

/// Likewise sets aside the indexes of the dataset's splits that were removed from the lists that they were packed from.
void set_aside_removed_splits(const SplitLocation& location);

}  // namespace wsol
