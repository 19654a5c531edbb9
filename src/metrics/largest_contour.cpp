#include "largest_contour.hpp"

#include <algorithm>
#include <compare>

#include "border.hpp"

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
  const auto* top_row = relief.line((2 * extent.top) + 1);
  // Other components may reach into the extent's top row, but none of them spans it both ways: they would cross.
  for (int start = extent.left;; ++start) {
    const auto* first = top_row + start;
    if (*first < level || std::max({first[-1], first[-down - 1], first[-down], first[-down + 1]}) >= level) continue;
    const auto border = follow_border(first, start, extent.top, down, level);
    if (border.bounds == Box{extent.left, extent.top, extent.right, extent.bottom}) {
      return {border.double_area, (extent.top * map_side) + start};
    }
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
