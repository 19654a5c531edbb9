#include "wsol/metrics/rule.hpp"

#include <cmath>

namespace wsol {

std::string Rule::name() const {
  if (has_masks) return "PxAP";
  if (all_contours) return averages_ious ? "MaxBoxAccV2" : "MaxBoxAcc (all contours, IoU 50)";
  return averages_ious ? "MaxBoxAcc (largest contour, mean over IoUs)" : "MaxBoxAcc";
}

int Rule::threshold_count() const { return static_cast<int>(std::ceil(1 / interval)); }

}  // namespace wsol
