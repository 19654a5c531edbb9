#include "wsol/metrics/rule.hpp"

#include <algorithm>
#include <cmath>

#include "wsol/core/error.hpp"

namespace wsol {

std::string Rule::name() const {
  if (has_masks) return "PxAP";
  if (all_contours) return averages_ious ? "MaxBoxAccV2" : "MaxBoxAcc (all contours, IoU 50)";
  return averages_ious ? "MaxBoxAcc (largest contour, mean over IoUs)" : "MaxBoxAcc";
}

int Rule::threshold_count() const { return static_cast<int>(std::ceil(1 / interval)); }

std::vector<int> Rule::counted_ious() const {
  auto counted = ious;
  if (!averages_ious && std::ranges::count(counted, 50) == 0) counted.push_back(50);
  return counted;
}

void Rule::check() const {
  if (!(interval >= finest_interval && interval <= 1)) {
    throw InputError("--cam_curve_interval is {}; expected a number from {} to 1", interval, finest_interval);
  }
  if (ious.empty()) throw InputError("--iou_threshold_list is empty; expected IoUs such as 30 50 70");
  for (const int iou : ious) {
    if (iou < 0 || iou > 100) throw InputError("--iou_threshold_list has {}; expected percentages from 0 to 100", iou);
    if (std::ranges::count(ious, iou) > 1) throw InputError("--iou_threshold_list has {} twice", iou);
  }
}

}  // namespace wsol
