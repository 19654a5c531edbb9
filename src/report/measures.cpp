#include "measures.hpp"

#include <algorithm>
#include <map>

#include "published.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/text.hpp"

namespace wsol::report {

Measure::Measure(const std::string& word) : word_(lowercase(word)) {
  static const std::map<std::string, std::string> score_names{
      {"score", ""},         {"pxap", ""},          {"classification", ""}, {"gt_known", "GT-known Loc"},
      {"top1", "Top-1 Loc"}, {"top5", "Top-5 Loc"}, {"piou", "pIoU"},       {"mpxap", "mPxAP"},
      {"map", "mAP"}};
  if (const auto* extra = std::ranges::find(extra_names, word_, &ExtraName::word); extra != extra_names.end()) {
    score_name_ = extra->title;
    return;
  }
  if (score_names.contains(word_)) {
    score_name_ = score_names.at(word_);
    return;
  }
  const double iou = word_.starts_with("iou") ? parse_number(word_.substr(3)).value_or(-1) : -1;
  if (iou < 0 || iou > 100 || iou != static_cast<int>(iou)) {
    throw InputError(
        "--columns has '{}'; expected some of score, iou30, iou50, iou70, gt_known, top1, top5, classification, pxap, "
        "piou, mpxap, map, pointing_game, exact_pointing_game, energy_pointing_game, corloc, seed_miou, "
        "seed_miou_clip_es, seed_miou_mctformer",
        word);
  }
  score_name_ = accuracy_name(static_cast<int>(iou));
}

bool Measure::is_headline_of(const Result& result) const {
  return word_ == "score" || (word_ == "pxap" && result.rule.has_masks);
}

std::optional<double> Measure::of(const Result& result) const {
  if (is_headline_of(result)) return result.localization;
  if (word_ == "classification") return result.classification;
  const auto* score = result.find_score(score_name_);
  return score == nullptr ? std::nullopt : std::optional(score->value);
}

std::string Measure::title_for(const Result& result) const {
  if (is_headline_of(result)) return metric_name(result);
  return word_ == "classification" ? "Classification" : score_name_;
}

}  // namespace wsol::report
