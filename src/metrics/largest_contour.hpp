#pragma once

#include <vector>

#include "components.hpp"

namespace wsol {

/// For each level from 1 to the relief's peak, the extent of the contour with the greatest cv::contourArea, the first
/// in OpenCV's order on a tie. That is never a hole: the contour around it is no smaller, and comes first.
std::vector<Extent> largest_contours(const Relief& relief, const Components& foreground);

}  // namespace wsol
