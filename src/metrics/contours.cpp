#include "wsol/metrics/contours.hpp"

#include <algorithm>
#include <utility>

#include "cut_scanner.hpp"
#include "wsol/core/error.hpp"
#include "wsol/metrics/boxes.hpp"

namespace wsol {
namespace {

/// Beyond this many, comparing all pairs of boxes takes longer than scanning the pixels.
constexpr std::size_t most_nested_by_boxes = 64;

bool contains(const Box& outer, const Box& inner) {
  return outer.x0 <= inner.x0 && outer.y0 <= inner.y0 && inner.x1 <= outer.x1 && inner.y1 <= outer.y1;
}

int first_row(const ContourBox& contour) { return contour.box.y0 + (contour.is_hole ? 1 : 0); }

/// Orders and nests the contours from their boxes alone. Returns false where the boxes leave a doubt.
bool nest_by_boxes(std::vector<ContourBox>& found, std::vector<NestedContour>& nested) {
  if (found.size() > most_nested_by_boxes) return false;
  std::ranges::sort(found, {}, [](const ContourBox& contour) { return std::pair(first_row(contour), contour.box.x0); });
  nested.clear();
  for (const auto& contour : found) {
    int parent = NestedContour::outermost;
    for (int earlier = 0; earlier < std::ssize(nested); ++earlier) {
      const auto& other = found[earlier];
      if (other.is_hole == contour.is_hole) {
        // Which of two starts first in the same row is plain only if one lies wholly to the left.
        const int margin = other.is_hole ? 2 : 0;
        if (first_row(other) == first_row(contour) && other.box.x1 - margin > contour.box.x0) return false;
      } else if (contains(other.box, contour.box)) {
        // A hole is in some component, so a sole candidate is its parent. A component need not be in any hole.
        if (other.is_hole || parent != NestedContour::outermost) return false;
        parent = earlier;
      }
    }
    nested.push_back({contour.box, parent});
  }
  return true;
}

}  // namespace

struct ContourFinder::Buffers {
  std::span<const double> map;
  GridSize size;
  bool all_contours = true;
  bool has_all_cuts = false;  ///< Whether `all_cuts` has read the map, which it can at the benchmark's size.
  bool has_scanner = false;
  BoxFinder all_cuts;
  CutScanner scanner;
  std::vector<ContourBox> found;
  std::vector<NestedContour> nested;
  std::vector<Box> boxes;

  void start_scanner() {
    if (!has_scanner && !scanner.read(map, size)) throw Error("a score map must have values in [0, 1]");
    has_scanner = true;
  }
};

ContourFinder::ContourFinder() : buffers_(std::make_unique<Buffers>()) {}
ContourFinder::~ContourFinder() = default;

void ContourFinder::read(std::span<const double> map, GridSize size, bool all_contours) {
  if (std::min(size.height, size.width) < 1 || std::ssize(map) != size.pixels()) {
    throw Error("{} values are not a score map of {}x{}", map.size(), size.height, size.width);
  }
  auto& kept = *buffers_;
  kept.map = map;
  kept.size = size;
  kept.all_contours = all_contours;
  kept.has_all_cuts = size == GridSize{map_side, map_side};
  kept.has_scanner = false;
  if (kept.has_all_cuts) {
    kept.all_cuts.read(map, all_contours);
  } else {
    kept.start_scanner();
  }
}

int ContourFinder::peak() const {
  return buffers_->has_all_cuts ? buffers_->all_cuts.peak() : buffers_->scanner.peak();
}

std::span<const Box> ContourFinder::boxes(int cut) {
  auto& kept = *buffers_;
  if (cut < 0 || cut >= peak()) {
    kept.boxes.assign(1, cut < 0 ? Box{0, 0, kept.size.width - 1, kept.size.height - 1} : Box{});
    return kept.boxes;
  }
  if (kept.has_all_cuts) {
    kept.all_cuts.find_contours(cut, kept.found);
    if (nest_by_boxes(kept.found, kept.nested)) {
      list_as_opencv(kept.nested, kept.boxes);
      return kept.boxes;
    }
  }
  kept.start_scanner();
  kept.scanner.find_boxes(cut, kept.all_contours, kept.boxes);
  return kept.boxes;
}

}  // namespace wsol
