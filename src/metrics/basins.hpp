#pragma once

#include <cstdint>
#include <vector>

#include "relief.hpp"

namespace wsol {

/// One side of a relief, divided into basins: sets of pixels of which those at or above any level are connected.
/// A smooth map has a few dozen, and at every level each component is a union of them.
class Basins {
 public:
  struct Summit {
    std::uint8_t level;
    std::uint8_t column;
    std::uint8_t row;
  };

  /// Two basins touch at this level and below.
  struct Link {
    std::uint16_t one;
    std::uint16_t other;
    std::uint8_t level;
  };

  /// Replaces the members below. The foreground's rows are the even lines, so they end one beyond its pixels'.
  void divide(const Relief& relief, Side side);

  std::vector<Summit> summits;
  std::vector<Profile> profiles;
  std::vector<Link> links;

 private:
  int add_basin(Summit summit);
  void add_link(int one, int other, int level);

  std::vector<Segment> segments_;
  std::vector<int> latest_link_;  ///< Of each basin as `one`.
};

}  // namespace wsol
