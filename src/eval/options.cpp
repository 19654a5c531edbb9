#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/text.hpp"
#include "wsol/eval/evaluate.hpp"
#include "wsol/metrics/evaluator.hpp"

namespace wsol {

void EvalOptions::add_flags(Flags& flags) {
  flags.add("cam_curve_interval", &cam_curve_interval, "step between score thresholds").range(Rule::finest_interval, 1);
  flags.add("box_v2_metric", &box_v2_metric, "MaxBoxAccV2; FALSE gives MaxBoxAcc. Sets the next two flags");
  flags.add("multi_contour_eval", &multi_contour_eval, "try the box of every contour, not only the largest's");
  flags.add("multi_iou_eval", &multi_iou_eval, "average over the IoU list; FALSE takes IoU 50");
  flags.add("iou_threshold_list", &iou_threshold_list, "IoUs, in percent, at which a box is correct").range(0, 100);
  flags.add("fixed_threshold", &fixed_threshold, "also score at this threshold of the map")
      .role(FlagRole::execution)
      .range(0, 1);
  flags
      .add("scores", &scores,
           "more scores: some of pointing_game, exact_pointing_game, energy_pointing_game, corloc, seed_miou, "
           "seed_miou_clip_es, "
           "seed_miou_mctformer")
      .role(FlagRole::execution);
  flags.add("bootstrap_resamples", &bootstrap_resamples, "resamples for the 95% interval; 0 gives none")
      .role(FlagRole::execution)
      .range(0, 1e6);
  flags.add("save_scoremaps", &save_scoremaps, "save the maps as scored: a folder for .npy files, or an .h5 file")
      .role(FlagRole::execution);
}

void EvalOptions::check() const {
  const auto of_boxes = rule(TruthKind::boxes);
  of_boxes.check();
  ScoreOptions{.fixed_threshold = fixed_threshold}.check(of_boxes);
  Extras(scores).check(fixed_threshold);
  if (batch_size < 1) throw InputError("the batch size is {}; expected at least 1", batch_size);
}

Rule EvalOptions::rule(TruthKind truth) const {
  if (truth == TruthKind::masks) return {.has_masks = true, .interval = cam_curve_interval};
  return {.interval = cam_curve_interval,
          .all_contours = box_v2_metric && multi_contour_eval,
          .averages_ious = box_v2_metric && multi_iou_eval,
          .ious = iou_threshold_list};
}

EvalOptions options_of_rule(const Rule& rule) {
  return {.cam_curve_interval = rule.interval,
          .multi_contour_eval = rule.all_contours,
          .multi_iou_eval = rule.averages_ious,
          .iou_threshold_list = rule.ious};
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
