#include "scored_images.hpp"

#include <cmath>

#include "wsol/core/error.hpp"
#include "wsol/core/text.hpp"
#include "wsol/eval/sources.hpp"
#include "wsol/metrics/boxes.hpp"
#include "wsol/metrics/masks.hpp"
#include "wsol/shards/pictures.hpp"

namespace wsol::report {
namespace {

/// A model's maps differ in their last bits from device to device, which can move an edge by a pixel.
constexpr double iou_tolerance = 3;

/// Of the images as the model saw them on val and test.
int side_of(const Run& run) {
  const double own_size = parse_number(run.setting("eval_size")).value_or(0);
  return static_cast<int>(own_size > 0 ? own_size : parse_number(run.setting("crop_size")).value_or(map_side));
}

std::vector<ScoreMap> remake_maps(const Run& run, const std::vector<std::int64_t>& chosen, Split images,
                                  const ReportOptions& options) {
  auto description = run.result->source;
  description.erase("predictions");  // The outcomes have them.
  if (const auto recorded = description.find("checkpoint"); recorded != description.end()) {
    // A run's own checkpoint comes first, since a later run may have taken the place that it was moved from.
    const auto beside = run.folder / fs::path(recorded->second).filename();
    if (fs::exists(beside) && (!run.history.empty() || !fs::exists(recorded->second))) recorded->second = beside;
  }
  if (description.erase("python") > 0) {
    if (run.given_maps.empty()) {
      throw InputError(
          "the maps were scored from Python, which stores none; save them, and name them with --scoremap_root");
    }
    description["scoremap_root"] = run.given_maps;
  }
  auto source = description.contains("refine") ? nullptr : reopen_map_source(description);
  if (!source) {
    source = options.reopen_model(description, run.result->dataset);
    images = reopen_split(run, side_of(run), options).scored_classes().select(chosen);
  }
  return read_all_maps(*source, images);
}

/// Stored maps give the same outcome to the last count, unless they have changed.
bool gives_outcome(const ScoreMap& map, const Split& truth, std::int64_t image, const Rule& rule,
                   const ImageOutcome& outcome) {
  if (rule.has_masks) return mask_evidence(map, truth.mask(image), rule) == outcome.evidence;
  BoxFinder finder;
  finder.read(map, rule.all_contours);
  return finder.evidence(truth.boxes(image)) == outcome.evidence;
}

}  // namespace

ScoredImages redraw_images(const Run& run, const std::vector<std::int64_t>& chosen, const ReportOptions& options) {
  const auto& result = *run.result;
  const auto whole = reopen_split(run, 0, options);
  const auto name_of = [names = class_names_to_show(whole)](int label) {
    const auto name = label < std::ssize(names) ? names[label] : fmt::to_string(label);
    return parse_number(name) ? "class " + name : name;
  };
  const auto truth = whole.scored_classes().select(chosen);
  const auto maps = remake_maps(run, chosen, truth, options);
  const Picture grey{{picture_side, picture_side}, std::vector<std::uint8_t>(3 * picture_side * picture_side, 128)};
  ScoredImages scored{std::vector(chosen.size(), ScoredImages::One{grey})};
  try {
    const auto images = reopen_split(run, side_of(run), options).scored_classes().select(chosen);
    for (std::int64_t image = 0; image < images.size(); ++image) {
      scored.images[image].picture = read_picture(images, image, side_of(run));
    }
  } catch (const Error& error) {
    scored.why_grey = error.what();
  }
  for (std::int64_t image = 0; image < truth.size(); ++image) {
    auto& one = scored.images[image];
    one.overlay = draw_overlay(one.picture, maps[image], truth, image, result.rule, result.quality_threshold);
    one.map = maps[image];
    if (result.rule.has_masks) {
      one.mask = truth.mask(image);
    } else {
      one.truth = truth.boxes(image);
    }
    const auto& outcome = result.outcomes[chosen[image]];
    one.class_name = name_of(outcome.label);
    if (outcome.predicted_label >= 0 && outcome.predicted_label != outcome.label) {
      one.taken_for = name_of(outcome.predicted_label);
    }
    const bool was_stored = result.source.contains("scoremap_root") || !run.given_maps.empty();
    one.has_changed = was_stored && !result.source.contains("refine")
                          ? !gives_outcome(maps[image], truth, image, result.rule, outcome)
                          : std::abs(one.overlay.iou - outcome.quality) > iou_tolerance;
  }
  return scored;
}

}  // namespace wsol::report
