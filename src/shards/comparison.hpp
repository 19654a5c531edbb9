#pragma once

#include <set>

#include "file_fault.hpp"
#include "split_location.hpp"

namespace wsol {

/// Which images and masks are read.
enum class Depth {
  stamps,     ///< Those of a shard whose stamp (stamps.hpp) has changed.
  every_byte  ///< All.
};

/// How an index stands to the lists and files of today.
struct Comparison {
  using State = SplitOrigin::Source::State;

  State lists = State::unused;
  State images = State::unused;
  State masks = State::unused;
  bool lists_differ = false;
  FileFaults differences;                  ///< The images and masks that have changed, or are missing among others.
  std::set<std::int64_t> outdated_shards;  ///< Those with a difference, and those whose own file is missing.
  bool is_index_refreshed = false;         ///< It now holds stamps, names or roots that its file lacks.

  bool agrees() const { return !lists_differ && outdated_shards.empty(); }
  SplitOrigin origin(const SplitLocation& location) const;
};

/// Compares the index with its lists and masks, and `with_images` with its images. What is found to agree is noted in
/// the index, so that it need not be read again. Sources that are wholly absent count as deleted, unless they are still
/// where they were last seen and a flag names another place, which is an InputError. Collective.
Comparison compare_with_sources(const SplitLocation& location, ShardIndex& index, bool with_images, Depth depth,
                                const Communicator& group);

}  // namespace wsol
