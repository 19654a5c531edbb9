#include "wsol/metrics/errors.hpp"

#include <algorithm>

#include "wsol/metrics/boxes.hpp"

namespace wsol {
namespace {

int pixels_in_both(const Box& a, const Box& b) {
  return std::max(std::min(a.x1, b.x1) - std::max(a.x0, b.x0) + 1, 0) *
         std::max(std::min(a.y1, b.y1) - std::max(a.y0, b.y0) + 1, 0);
}

int pixels_in(const Box& box) { return pixels_in_both(box, box); }

}  // namespace

std::optional<Box> Silhouette::enclosing_box(double threshold) const {
  const int peak = std::ranges::max(rows);
  const int cut = cut_at(threshold, peak);
  if (cut >= peak) return std::nullopt;
  const auto skipped = [&](const auto& start) {
    return static_cast<int>(std::find_if(start, start + map_side, [&](int level) { return level > cut; }) - start);
  };
  return Box{skipped(columns.begin()), skipped(rows.begin()), map_side - 1 - skipped(columns.rbegin()),
             map_side - 1 - skipped(rows.rbegin())};
}

ErrorKind kind_of_error(const std::optional<Box>& enclosing, std::span<const Box> truth) {
  if (!enclosing) return ErrorKind::other;
  const auto& box = *enclosing;
  const auto nearest = std::ranges::max(truth, {}, [&](const Box& one) { return iou(box, one); });
  if (iou(box, nearest) > 0.5) return ErrorKind::right;
  const auto is_touched = [&](const Box& one) { return 10 * pixels_in_both(box, one) > 3 * pixels_in(one); };
  if (std::ranges::count_if(truth, is_touched) > 1) return ErrorKind::several_instances;
  const int shared = pixels_in_both(box, nearest);
  if (2 * shared > pixels_in(box)) return ErrorKind::part;
  return 10 * shared >= 7 * pixels_in(nearest) ? ErrorKind::too_much : ErrorKind::other;
}

int object_area(std::span<const Box> truth) {
  int largest = 0;
  for (const auto& box : truth) largest = std::max(largest, pixels_in_both(box, {0, 0, map_side - 1, map_side - 1}));
  return largest;
}

int size_of_object(int area) { return int{10 * area >= map_pixels} + int{10 * area > 3 * map_pixels}; }

}  // namespace wsol
