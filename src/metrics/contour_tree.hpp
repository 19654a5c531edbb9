#pragma once

#include <vector>

#include "wsol/metrics/types.hpp"

namespace wsol {

/// A contour of the foreground or of a hole.
struct NestedContour {
  static constexpr int outermost = -1;

  Box box;
  int parent = outermost;  ///< The index of the contour directly around it.
};

/// Takes contours in the reading order of their first pixels, and gives their boxes in the order of cv::findContours
/// with RETR_TREE: each contour before those inside it, and of siblings the last first.
inline void list_as_opencv(const std::vector<NestedContour>& contours, std::vector<Box>& boxes) {
  const int count = static_cast<int>(contours.size());
  // A parent starts before its children, so one pass backwards sizes each family, and one forwards places it.
  std::vector<int> family_size(count, 1);
  for (int contour = count - 1; contour >= 0; --contour) {
    const int parent = contours[contour].parent;
    if (parent != NestedContour::outermost) family_size[parent] += family_size[contour];
  }
  boxes.resize(count);
  int outermost_end = count;
  std::vector<int> free_end(count);  // Of the places that are left for each contour's children.
  for (int contour = 0; contour < count; ++contour) {
    const int parent = contours[contour].parent;
    int& end = parent == NestedContour::outermost ? outermost_end : free_end[parent];
    free_end[contour] = end;
    end -= family_size[contour];
    boxes[end] = contours[contour].box;
  }
}

}  // namespace wsol
