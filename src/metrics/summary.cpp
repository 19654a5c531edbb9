#include "summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

#include "wsol/core/error.hpp"
#include "wsol/metrics/tally.hpp"

namespace wsol {
namespace {

using Images = std::vector<const ImageOutcome*>;

constexpr const char* pixel_iou_name = "pIoU";
constexpr const char* known_label_name = "GT-known Loc";

double percent(std::int64_t part, std::int64_t whole) {
  return static_cast<double>(part) * 100 / static_cast<double>(whole);
}

/// The scores whose thresholds the headline needs.
std::vector<std::string> headline_parts(const Rule& rule) {
  if (rule.has_masks) return {pixel_iou_name};
  std::vector<std::string> names;
  for (const int iou : rule.headline_ious()) names.push_back(accuracy_name(iou));
  return names;
}

/// Histograms tell nothing of thresholds between their edges.
int bin_at(double threshold, const Rule& rule) {
  if (threshold == 1) return rule.threshold_count();
  const auto bin = static_cast<int>(std::lround(threshold / rule.interval));
  if (std::abs(rule.threshold(bin) - threshold) < 1e-9) return bin;
  throw InputError("masks cannot be scored at threshold {}; it must be a multiple of --cam_curve_interval, {}",
                   threshold, rule.interval);
}

Tally tally_of(const Images& images, const Rule& rule) {
  Tally tally(rule);
  for (const auto* image : images) tally.add(image->evidence);
  return tally;
}

/// In percent, of the pixels from this bin up. The same as PixelCurve::iou, without the rest of the curve.
double pixel_iou(const Images& images, int bin) {
  const auto sum = [](std::span<const std::uint16_t> counts) { return std::reduce(counts.begin(), counts.end(), 0); };
  std::int64_t both = 0;
  std::int64_t either = 0;
  for (const auto* image : images) {
    const std::span histograms(image->evidence);
    const auto foreground = histograms.first(histograms.size() / 2);
    const auto background = histograms.last(histograms.size() / 2);
    both += sum(foreground.subspan(bin));
    either += sum(foreground) + sum(background.subspan(bin));
  }
  return either > 0 ? 100 * (static_cast<double>(both) / static_cast<double>(either)) : 0;
}

/// A score that depends on a threshold.
struct Measure {
  std::string name;
  int iou = 50;
  int worst_rank = 0;  ///< Of the label among the predictions; 0 asks nothing of them.

  bool admits(const ImageOutcome& image) const {
    return worst_rank == 0 || (image.label_rank > 0 && image.label_rank <= worst_rank);
  }

  double at(double threshold, const Images& images, const Rule& rule) const {
    if (rule.has_masks) return pixel_iou(images, bin_at(threshold, rule));
    const auto is_correct = [&](const auto* image) {
      return admits(*image) && iou_at(image->evidence, threshold) >= iou;
    };
    return percent(std::ranges::count_if(images, is_correct), std::ssize(images));
  }

  /// At the lowest of the best thresholds. `tally` is of all `images`.
  Score best(const Tally& tally, Images images, const Rule& rule) const {
    if (rule.has_masks) {
      const auto curve = tally.pixel_curve();
      const int bin =
          std::ranges::max(std::views::iota(0, rule.threshold_count()), {}, [&](int i) { return curve.iou(i); });
      return {name, 100 * curve.iou(bin), rule.threshold(bin)};
    }
    const bool needs_own_tally = std::erase_if(images, [&](const auto* image) { return !admits(*image); }) > 0;
    const auto correct = needs_own_tally ? tally_of(images, rule).correct(iou) : tally.correct(iou);
    const auto most = std::ranges::max_element(correct);
    return {name, percent(*most, tally.images()), rule.threshold(static_cast<int>(most - correct.begin()))};
  }
};

std::vector<Measure> measures_of(const Rule& rule, int ranks_known) {
  if (rule.has_masks) return {{pixel_iou_name}};
  std::vector<Measure> measures;
  for (const int iou : rule.counted_ious()) measures.push_back({accuracy_name(iou), iou});
  measures.push_back({known_label_name});
  for (const int rank : {1, 5}) {
    if (rank <= ranks_known) measures.push_back({fmt::format("Top-{} Loc", rank), 50, rank});
  }
  return measures;
}

/// Each measure at the threshold of its namesake in `chosen`, if it has one.
ScoresAtThresholds score_at(std::string origin, const std::vector<Score>& chosen, const std::vector<Measure>& measures,
                            const Images& images, const Rule& rule) {
  ScoresAtThresholds scores{std::move(origin)};
  const auto parts = headline_parts(rule);
  for (const auto& measure : measures) {
    const auto namesake = std::ranges::find(chosen, measure.name, &Score::name);
    if (namesake == chosen.end() || !namesake->threshold) continue;
    scores.scores.push_back({measure.name, measure.at(*namesake->threshold, images, rule), namesake->threshold});
    if (std::ranges::count(parts, measure.name) > 0) scores.localization += scores.scores.back().value;
  }
  scores.localization /= static_cast<double>(parts.size());
  return scores;
}

void score_classes(const Images& images, const std::vector<Measure>& measures, Result& result) {
  std::map<int, Images> by_label;
  for (const auto* image : images) by_label[image->label].push_back(image);
  double sum = 0;
  int scored = 0;
  for (const auto& [label, members] : by_label) {
    const auto own = tally_of(members, result.rule).localization();
    const auto shared = score_at("", result.scores, measures, members, result.rule).localization;
    result.classes.push_back({label, std::ssize(members), own, shared});
    sum += own.value_or(0);
    scored += own ? 1 : 0;
  }
  if (!result.rule.has_masks) return;
  result.scores.push_back({"mPxAP", sum / scored});
  if (const auto left_out = std::ssize(by_label) - scored; left_out > 0) {
    result.notes.push_back(fmt::format("mPxAP leaves out {} of the classes, which have no foreground pixel", left_out));
  }
}

void rate_images(Result& result) {
  const auto& rule = result.rule;
  const double threshold = *result.find_score(rule.has_masks ? pixel_iou_name : known_label_name)->threshold;
  result.quality_threshold = threshold;
  for (auto& image : result.outcomes) {
    image.quality = rule.has_masks ? Measure().at(threshold, {&image}, rule) : iou_at(image.evidence, threshold);
  }
}

void find_errors(std::span<const BoxedMap* const> boxed, double threshold, Result& result) {
  auto& errors = result.errors.emplace(ErrorCounts{threshold});
  for (std::size_t place = 0; place < boxed.size(); ++place) {
    const auto& [silhouette, truth] = *boxed[place];
    auto& image = result.outcomes[place];
    const bool is_of_wrong_class = result.classification && image.label_rank != 1;
    image.error_kind = static_cast<int>(is_of_wrong_class ? ErrorKind::wrong_class
                                                          : kind_of_error(silhouette.enclosing_box(threshold), truth));
    image.object_area = object_area(truth);
    ++errors.counts[image.error_kind];
  }
}

void score_sizes(const Images& images, const std::vector<Measure>& measures, Result& result) {
  std::map<int, Images> by_size;
  for (const auto* image : images) by_size[size_of_object(image->object_area)].push_back(image);
  for (const auto& [size, members] : by_size) {
    auto scored = score_at("", result.scores, measures, members, result.rule);
    result.sizes.push_back({object_sizes[size], std::ssize(members), scored.localization, std::move(scored.scores)});
  }
}

void note_origin_of_thresholds(const Result& origin, Result& result) {
  auto& notes = result.notes;
  result.provenance.thresholds_chosen_on = origin.scored_on();
  if (origin.fingerprint == result.fingerprint && origin.split == "test") {
    throw InputError("--thresholds_from is a result of these same test images; name a result of val");
  }
  if (origin.fingerprint == result.fingerprint) notes.emplace_back("--thresholds_from is of these same images");
  if (origin.dataset != result.dataset) notes.push_back("--thresholds_from is a result on " + origin.dataset);
  auto sources = overlay(result.source, origin.source);
  // Each split may have these files of its own.
  sources.erase("scoremap_root");
  sources.erase("predictions");
  for (const auto& entry : sources) {
    const auto& name = entry.first;
    const auto value = [&](const Result& of) { return of.source.contains(name) ? of.source.at(name) : "none"; };
    if (value(origin) == value(result)) continue;
    notes.push_back(
        fmt::format("--thresholds_from is of other maps: its {} is {}, not {}", name, value(origin), value(result)));
  }
}

}  // namespace

std::string accuracy_name(int iou) { return fmt::format("MaxBoxAcc@{}", iou); }

void ScoreOptions::check(const Rule& rule) const {
  if (fixed_threshold && !(*fixed_threshold >= 0 && *fixed_threshold <= 1)) {
    throw InputError("--fixed_threshold is {}; expected a number from 0 to 1", *fixed_threshold);
  }
  if (rule.has_masks && fixed_threshold) bin_at(*fixed_threshold, rule);
  if (bootstrap.resamples != 0) bootstrap.check();
  if (thresholds_from == nullptr) return;
  const auto& other = *thresholds_from;
  if (other.rule.has_masks != rule.has_masks || other.rule.all_contours != rule.all_contours) {
    throw InputError("--thresholds_from is a result of {}, but this is {}; score both alike", other.metric,
                     rule.name());
  }
  for (const auto& name : headline_parts(rule)) {
    const auto* score = other.find_score(name);
    if (score == nullptr || !score->threshold) {
      throw InputError("--thresholds_from has no threshold for {}; use the same --iou_threshold_list for both", name);
    }
    if (rule.has_masks) bin_at(*score->threshold, rule);
  }
}

void summarise(int ranks_known, std::span<const BoxedMap* const> boxed, const ScoreOptions& options, Result& result) {
  const auto& rule = result.rule;
  Images images;
  for (const auto& image : result.outcomes) images.push_back(&image);
  const auto tally = tally_of(images, rule);
  const auto localization = tally.localization();
  if (!localization) throw InputError("{} {} has no foreground pixel, so it has no PxAP", result.dataset, result.split);
  result.localization = *localization;
  if (rule.has_masks) {
    if (std::ranges::max(tally.background()) == 0) {
      throw InputError(
          "{} {} has no background pixel, so any map would have a PxAP of 100; if the masks' background is not 0, name "
          "the foreground's values with --mask_foreground",
          result.dataset, result.split);
    }
    result.counts["foreground"].assign(tally.foreground().begin(), tally.foreground().end());
    result.counts["background"].assign(tally.background().begin(), tally.background().end());
  } else {
    for (const int iou : rule.counted_ious()) result.counts[std::to_string(iou)] = tally.correct(iou);
  }
  if (ranks_known > 0) {
    result.classification =
        percent(std::ranges::count(result.outcomes, 1, &ImageOutcome::label_rank), result.samples());
  }

  const auto measures = measures_of(rule, ranks_known);
  for (const auto& measure : measures) result.scores.push_back(measure.best(tally, images, rule));
  if (options.fixed_threshold) {
    auto fixed = result.scores;
    for (auto& score : fixed) score.threshold = options.fixed_threshold;
    result.at_thresholds.push_back(score_at("fixed", fixed, measures, images, rule));
  }
  if (const auto* other = options.thresholds_from) {
    result.at_thresholds.push_back(score_at(other->split, other->scores, measures, images, rule));
    note_origin_of_thresholds(*other, result);
  }
  score_classes(images, measures, result);
  rate_images(result);
  if (boxed.empty()) return;
  find_errors(boxed, options.fixed_threshold.value_or(result.quality_threshold), result);
  score_sizes(images, measures, result);
}

}  // namespace wsol
