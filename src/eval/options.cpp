#include <algorithm>
#include <set>

#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/text.hpp"
#include "wsol/eval/evaluate.hpp"

namespace wsol {
namespace {

constexpr double finest_interval = 1e-5;

}  // namespace

void EvalOptions::add_flags(Flags& flags) {
  flags.add("cam_curve_interval", &cam_curve_interval, "Step between score thresholds").range(finest_interval, 1);
  flags.add("box_v2_metric", &box_v2_metric, "MaxBoxAccV2; FALSE gives MaxBoxAcc. Sets the next two flags");
  flags.add("multi_contour_eval", &multi_contour_eval, "Try the box of every contour, not only the largest's");
  flags.add("multi_iou_eval", &multi_iou_eval, "Average over the IoU list; FALSE takes IoU 50");
  flags.add("iou_threshold_list", &iou_threshold_list, "IoUs, in percent, at which a box is correct").range(0, 100);
  flags.add("fixed_threshold", &fixed_threshold, "Also score at this threshold of the map").range(0, 1);
  flags.add("bootstrap_resamples", &bootstrap_resamples, "Resamples for the 95% interval; 0 gives none").range(0, 1e6);
  flags.add("save_scoremaps", &save_scoremaps, "Save the maps as scored: a folder for .npy files, or an .h5 file");
}

void EvalOptions::check() const {
  if (!(cam_curve_interval >= finest_interval && cam_curve_interval <= 1)) {
    throw InputError("--cam_curve_interval is {}; expected a number from {} to 1", cam_curve_interval, finest_interval);
  }
  if (fixed_threshold && !(*fixed_threshold >= 0 && *fixed_threshold <= 1)) {
    throw InputError("--fixed_threshold is {}; expected a number from 0 to 1", *fixed_threshold);
  }
  if (iou_threshold_list.empty()) throw InputError("--iou_threshold_list is empty; expected IoUs such as 30 50 70");
  std::set<int> seen;
  for (const int iou : iou_threshold_list) {
    if (!seen.insert(iou).second) throw InputError("--iou_threshold_list has {} twice", iou);
  }
  if (batch_size < 1) throw InputError("the batch size is {}; expected at least 1", batch_size);
}

Rule EvalOptions::rule(TruthKind truth) const {
  if (truth == TruthKind::masks) return {.has_masks = true, .interval = cam_curve_interval};
  return {.interval = cam_curve_interval,
          .all_contours = box_v2_metric && multi_contour_eval,
          .averages_ious = box_v2_metric && multi_iou_eval,
          .ious = iou_threshold_list};
}

std::filesystem::path EvalOptions::scoremap_path() const {
  const auto word = lowercase(save_scoremaps.string());
  if (word == "true" || word == "yes" || word == "1") return default_scoremap_path;
  return word == "false" || word == "no" || word == "0" ? "" : save_scoremaps;
}

Settings expand_box_v2_metric(Settings command_line) {
  if (const auto given = command_line.find("box_v2_metric"); given != command_line.end()) {
    command_line["multi_contour_eval"] = command_line["multi_iou_eval"] = given->second;
  }
  return command_line;
}

}  // namespace wsol
