#pragma once

#include <span>
#include <vector>

#include "basins.hpp"

namespace wsol {

/// The extent of every component of one side of a relief, at every level from 1 up. A component at a level is made of
/// the pixels at or above it. Of the background, only holes are kept: components that touch no border.
class Components {
 public:
  /// One component over the levels between two mergers.
  struct Stretch {
    int lowest_level;
    int levels;
    int first_extent;
  };

  void find(const Relief& relief, Side side);

  std::span<const Stretch> stretches() const { return stretches_; }
  /// From the lowest level up, followed by vector_loops::overrun that can be read.
  std::span<const Extent> extents(const Stretch& stretch) const {
    return std::span(extents_).subspan(stretch.first_extent, stretch.levels);
  }

 private:
  /// Basins merged so far. The root's profile covers them all.
  struct Group {
    int parent;
    int level;      ///< The highest that is not yet recorded.
    Extent extent;  ///< Holds all that is above `level`, and is within the extent at `level`.
  };

  int root_of(int basin);
  void record_above(int level, int root, Side side);

  Basins basins_;
  std::vector<Basins::Link> sorted_links_;
  std::vector<Group> groups_;
  std::vector<Stretch> stretches_;
  std::vector<Extent> extents_;
  int extent_count_ = 0;
};

}  // namespace wsol
