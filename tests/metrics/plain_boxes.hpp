#pragma once

#include <span>
#include <string>
#include <vector>

#include "wsol/metrics/boxes.hpp"
#include "wsol/metrics/resize.hpp"

/// The box metrics as the benchmark states them: one cv::findContours for each threshold.
namespace wsol::test {

/// The boxes at one cut, in OpenCV's order.
std::vector<Box> plain_boxes(std::span<const double> map, GridSize size, int cut, bool all_contours);

/// The best IoU at each of the rule's thresholds.
std::vector<double> plain_best_ious(const ScoreMap& map, std::span<const Box> truth, const Rule& rule);

/// Compares the finder's boxes and best IoUs with the plain method's at every cut, for all contours and for the
/// largest. Describes the first difference, or returns nothing.
std::string difference_from_plain(BoxFinder& finder, const ScoreMap& map, std::span<const Box> truth);

}  // namespace wsol::test
