#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "contour_tree.hpp"
#include "wsol/metrics/resize.hpp"

namespace wsol {

/// Finds the contours of a map of any size, one cut at a time, by joining the runs of pixels in adjacent rows.
class CutScanner {
 public:
  /// Returns whether every score is in [0, 1].
  bool read(std::span<const double> scores, GridSize size);
  int peak() const { return peak_; }

  /// In OpenCV's order. Without `all_contours`, only the first of those with the greatest area. `cut` is below peak().
  void find_boxes(int cut, bool all_contours, std::vector<Box>& boxes);

 private:
  /// Pixels of a row that are all above the cut or all not. Each row starts and ends with a run of the background,
  /// which reaches beyond the map, and the two kinds alternate.
  struct Run {
    int first;
    int last;
    int row;
    int parent;  ///< Towards the component's first run in reading order.
    bool is_foreground;
  };

  const std::uint8_t* row_of(int y) const { return &levels_[static_cast<std::size_t>(y + 2) * stride_]; }
  void append_runs(int y, int cut);
  void join_rows(int above, int here, int end);
  void join(int one, int other);
  int root_of(int run);
  void collect_contours();
  Box largest_box(int cut) const;

  GridSize size_;
  int stride_ = 0;
  int peak_ = 0;
  std::vector<std::uint8_t> levels_;  ///< With zeros around the map.
  std::vector<std::uint64_t> bits_;
  std::vector<Run> runs_;
  std::vector<int> contour_of_run_;
  std::vector<NestedContour> contours_;
  std::vector<int> first_runs_;  ///< Of each contour.
};

}  // namespace wsol
