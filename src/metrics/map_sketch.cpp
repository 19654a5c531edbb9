#include "map_sketch.hpp"

#include <algorithm>
#include <cstdlib>

#include "wsol/core/checksum.hpp"

namespace wsol {

MapSketch MapSketch::of(std::span<const double> scores) {
  constexpr int step = 85;  // Near the golden section of a row and prime to it, which spreads the pixels evenly.
  std::array<double, map_side> sampled;
  for (int y = 0; y < map_side; ++y) sampled[y] = scores[(y * map_side) + (y * step % map_side)];
  MapSketch sketch{checksum(std::as_bytes(std::span(sampled)))};
  std::ranges::transform(sampled, sketch.levels.begin(), [](double score) { return static_cast<int>(score * 255); });
  return sketch;
}

bool MapSketch::resembles(const MapSketch& other) const {
  constexpr int tolerance = 5;
  return std::ranges::equal(levels, other.levels, [](int a, int b) { return std::abs(a - b) <= tolerance; });
}

}  // namespace wsol
