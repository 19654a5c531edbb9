#include "cut_scanner.hpp"

#include <algorithm>
#include <bit>

#include "border.hpp"
#include "vector_loops.hpp"

namespace wsol {
namespace {

/// The run of the background above the map, and so the root of all that is outside every contour.
constexpr int outside = 0;

}  // namespace

bool CutScanner::read(std::span<const double> scores, GridSize size) {
  size_ = size;
  bits_.resize((size.width / 64) + 1);  // With at least one bit beyond the row, at which its last run ends.
  stride_ = static_cast<int>(bits_.size() + 1) * 64;
  // One more row than the frame needs, since the pixel to the upper left of the first is at the end of an earlier row.
  levels_.assign(static_cast<std::size_t>(size.height + 3) * stride_, 0);
  for (int y = 0; y < size.height; ++y) {
    const auto row = scores.subspan(static_cast<std::size_t>(y) * size.width, size.width);
    if (!vector_loops::quantise(row, &levels_[row_of(y) - levels_.data()])) return false;
  }
  std::uint8_t peak = 0;
  for (const auto level : levels_) peak = std::max(peak, level);
  peak_ = peak;
  return true;
}

void CutScanner::append_runs(int y, int cut) {
  vector_loops::mark_above(row_of(y), cut, bits_);
  int first = -1;
  bool is_foreground = false;
  const auto end_run = [&](int last) {
    runs_.push_back({first, last, y, static_cast<int>(runs_.size()), is_foreground});
    first = last + 1;
    is_foreground = !is_foreground;
  };
  for (std::size_t word = 0; word < bits_.size(); ++word) {
    const auto on_left = (bits_[word] << 1U) | (is_foreground ? 1U : 0U);
    for (auto changes = bits_[word] ^ on_left; changes != 0; changes &= changes - 1) {
      end_run(static_cast<int>(64 * word) + std::countr_zero(changes) - 1);
    }
  }
  end_run(size_.width);
}

int CutScanner::root_of(int run) {
  while (runs_[run].parent != run) {
    const int grandparent = runs_[runs_[run].parent].parent;
    runs_[run].parent = grandparent;
    run = grandparent;
  }
  return run;
}

void CutScanner::join(int one, int other) {
  const auto [earlier, later] = std::minmax({root_of(one), root_of(other)});
  runs_[later].parent = earlier;
}

/// The foreground is 8-connected and the background 4-connected.
void CutScanner::join_rows(int above, int here, int end) {
  for (const int reach : {0, 1}) {
    // The background's runs are at even places of a row, and the foreground's at odd ones.
    int upper = above + reach;
    int lower = here + reach;
    while (upper < here && lower < end) {
      const auto& one = runs_[upper];
      const auto& other = runs_[lower];
      if (one.first <= other.last + reach && other.first <= one.last + reach) join(upper, lower);
      (one.last < other.last ? upper : lower) += 2;
    }
  }
}

void CutScanner::collect_contours() {
  contours_.clear();
  first_runs_.clear();
  contour_of_run_.assign(runs_.size(), NestedContour::outermost);
  for (int index = 0; index < std::ssize(runs_); ++index) {
    const int root = root_of(index);
    if (root == outside) continue;
    const auto& run = runs_[index];
    const int margin = run.is_foreground ? 0 : 1;  // A hole's contour runs around its outside.
    const Box box{run.first - margin, run.row - margin, std::min(run.last + 1 + margin, size_.width - 1),
                  std::min(run.row + 1 + margin, size_.height - 1)};
    if (root == index) {
      // What lies to the left of a component's first pixel surrounds it.
      contour_of_run_[index] = static_cast<int>(contours_.size());
      contours_.push_back({box, contour_of_run_[index - 1]});
      first_runs_.push_back(index);
    } else {
      contour_of_run_[index] = contour_of_run_[root];
      auto& whole = contours_[contour_of_run_[root]].box;
      whole = {std::min(whole.x0, box.x0), whole.y0, std::max(whole.x1, box.x1), box.y1};
    }
  }
}

/// Never that of a contour inside another, which is no smaller and comes first.
Box CutScanner::largest_box(int cut) const {
  if (contours_.size() == 1) return contours_.front().box;
  Box largest;
  int greatest_area = -1;
  for (int contour = static_cast<int>(contours_.size()) - 1; contour >= 0; --contour) {
    const auto& [box, parent] = contours_[contour];
    const int area_at_most = 2 * (box.x1 - box.x0) * (box.y1 - box.y0);
    if (parent != NestedContour::outermost || area_at_most <= greatest_area) continue;
    const auto& run = runs_[first_runs_[contour]];
    const int area = follow_border(row_of(run.row) + run.first, run.first, run.row, stride_, cut + 1).double_area;
    if (area > greatest_area) {
      greatest_area = area;
      largest = box;
    }
  }
  return largest;
}

void CutScanner::find_boxes(int cut, bool all_contours, std::vector<Box>& boxes) {
  runs_.clear();
  int above = 0;
  for (int y = -1; y <= size_.height; ++y) {
    const int here = static_cast<int>(runs_.size());
    append_runs(y, cut);
    join_rows(above, here, static_cast<int>(runs_.size()));
    above = here;
  }
  collect_contours();
  if (all_contours) {
    list_as_opencv(contours_, boxes);
  } else {
    boxes.assign(1, largest_box(cut));
  }
}

}  // namespace wsol
