#include "largest_contour.hpp"

#include <algorithm>
#include <array>
#include <compare>

namespace wsol {
namespace {

/// Ordered as the benchmark prefers contours: OpenCV lists the one that starts last first.
struct Contour {
  int double_area = 0;
  int start = 0;  ///< Its first pixel in reading order.

  auto operator<=>(const Contour&) const = default;
};

/// A contour runs through the centres of pixels.
int double_area_at_most(Extent extent) { return 2 * (extent.right - extent.left) * (extent.bottom - extent.top); }

/// Follows the outer border of the component that has this extent.
Contour trace(const Relief& relief, int level, Extent extent) {
  constexpr int down = 2 * Relief::stride;
  // Clockwise from the east.
  static constexpr std::array<int, 8> step_x = {1, 1, 0, -1, -1, -1, 0, 1};
  static constexpr std::array<int, 8> step_y = {0, 1, 1, 1, 0, -1, -1, -1};
  static constexpr std::array<int, 8> step = {1, down + 1, down, down - 1, -1, -down - 1, -down, -down + 1};
  const auto* top_row = relief.line((2 * extent.top) + 1);
  // Other components may reach into the extent's top row, but none of them spans it both ways: they would cross.
  for (int start = extent.left;; ++start) {
    const auto* first = top_row + start;
    if (*first < level || std::max({first[-1], first[-down - 1], first[-down], first[-down + 1]}) >= level) continue;
    Contour contour{0, (extent.top * map_side) + start};
    int first_direction = 0;
    while (first_direction < 4 && first[step[first_direction]] < level) ++first_direction;
    Box seen{start, extent.top, start, extent.top};
    if (first_direction < 4) {
      const auto* pixel = first;
      int x = start;
      int y = extent.top;
      int direction = first_direction;
      do {
        contour.double_area += (x * step_y[direction]) - (y * step_x[direction]);
        x += step_x[direction];
        y += step_y[direction];
        pixel += step[direction];
        seen = {std::min(seen.x0, x), std::min(seen.y0, y), std::max(seen.x1, x), std::max(seen.y1, y)};
        direction = ((direction & 6) + 7) & 7;  // The first neighbour that the last search did not find off.
        while (pixel[step[direction]] < level) direction = (direction + 1) & 7;
      } while (pixel != first || direction != first_direction);
    }
    if (seen == Box{extent.left, extent.top, extent.right, extent.bottom}) return contour;
  }
}

struct Candidate {
  const Extent* extent;  ///< At the present level; the next level down is the one before it.
  int lowest_level;
  int double_area_at_least = 0;  ///< From a higher level, as a component only grows.
};

}  // namespace

std::vector<Extent> largest_contours(const Relief& relief, const Components& foreground) {
  std::vector<Components::Stretch> waiting(foreground.stretches().begin(), foreground.stretches().end());
  const auto highest_level = [](const Components::Stretch& stretch) {
    return stretch.lowest_level + stretch.levels - 1;
  };
  std::ranges::sort(waiting, {}, highest_level);

  std::vector<Extent> largest(relief.peak);
  std::vector<Candidate> candidates;
  const auto at_most = [](const Candidate& candidate) { return double_area_at_most(*candidate.extent); };
  for (int level = relief.peak; level > 0; --level) {
    std::erase_if(candidates, [&](const Candidate& candidate) { return candidate.lowest_level > level; });
    for (auto& candidate : candidates) --candidate.extent;
    for (; !waiting.empty() && highest_level(waiting.back()) == level; waiting.pop_back()) {
      candidates.push_back({&foreground.extents(waiting.back()).back(), waiting.back().lowest_level});
    }
    // Borders are traced only while the boxes leave a doubt.
    auto* const favourite = &*std::ranges::max_element(candidates, {}, at_most);
    auto* winner = favourite;
    Contour best{favourite->double_area_at_least, -1};
    for (auto& rival : candidates) {
      if (&rival == favourite || at_most(rival) < best.double_area) continue;
      if (best.start < 0) {
        best = trace(relief, level, *favourite->extent);
        favourite->double_area_at_least = best.double_area;
        if (at_most(rival) < best.double_area) continue;
      }
      const auto contour = trace(relief, level, *rival.extent);
      rival.double_area_at_least = contour.double_area;
      if (contour > best) {
        best = contour;
        winner = &rival;
      }
    }
    largest[level - 1] = *winner->extent;
  }
  return largest;
}

}  // namespace wsol
