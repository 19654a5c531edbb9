#include "image_record.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "own_size.hpp"
#include "wsol/core/error.hpp"
#include "wsol/metrics/boxes.hpp"
#include "wsol/metrics/masks.hpp"

namespace wsol {
namespace {

void check_truth(const Sample& sample, const Rule& rule) {
  if (rule.has_masks) {
    if (sample.mask.size() != map_pixels) throw InputError("the mask of {0} is not {1}x{1}", sample.id, map_side);
    // Without an early exit, so that the loop is vectorised.
    std::uint8_t has_stray = 0;
    for (const std::uint8_t kind : sample.mask) has_stray |= kind > mask_foreground && kind != mask_ignored ? 1 : 0;
    if (has_stray != 0) {
      throw InputError("the mask of {} has values other than {} (background), {} (foreground) and {} (ignored)",
                       sample.id, mask_background, mask_foreground, mask_ignored);
    }
    return;
  }
  if (sample.boxes.empty()) throw InputError("{} has no true box", sample.id);
  constexpr int farthest = 2 * map_side;  // Boxes may overhang, but one beyond this was never scaled.
  for (const auto& [x0, y0, x1, y1] : sample.boxes) {
    if (x0 < 0 || y0 < 0 || x1 < x0 || y1 < y0 || x1 > farthest || y1 > farthest) {
      throw InputError("{} has the true box {},{},{},{}; expected x0,y0,x1,y1, scaled to {}", sample.id, x0, y0, x1, y1,
                       map_side);
    }
  }
}

/// Whether the map has a shape, all of which lies below the first step that the metric can see.
bool is_faint(std::span<const double> scores, const MapSketch& sketch, const Rule& rule) {
  constexpr double first_level = 1.0 / 255;
  if (std::ranges::max(sketch.levels) > 1) return false;  // Which spares nearly every map a pass over its pixels.
  const auto [lowest, highest] = std::ranges::minmax(scores);
  return highest > lowest && highest < (rule.has_masks ? std::min(rule.interval, first_level) : first_level);
}

void check_labels(const ImageSample& image) {
  if (image.classes.empty()) throw InputError("an image came without a map");
  const auto id = image.classes[0].id;
  const auto& scores = image.class_scores;
  for (const auto& sample : image.classes) {
    if (sample.label < 0) throw InputError("{} has the label {}; labels count from 0", id, sample.label);
    if (std::ranges::count(image.classes, sample.label, &Sample::label) > 1) {
      throw InputError("{} has two maps of class {}", id, sample.label);
    }
    if (!scores.empty() && sample.label >= std::ssize(scores)) {
      throw InputError("{} has the label {}, but logits of only {} classes", id, sample.label, scores.size());
    }
  }
  if (std::ranges::any_of(scores, [](float score) { return std::isnan(score); })) {
    throw InputError("the logits of {} have a NaN", id);
  }
  if (std::ranges::count(image.classes, Sample::Role::scored, &Sample::role) == 0) {
    throw InputError("{} has no true box", id);
  }
}

void rank_label(const ImageSample& image, const Sample& sample, ClassRecord& record) {
  const auto given = sample.ranked_labels.first(std::min<std::size_t>(sample.ranked_labels.size(), most_ranked_labels));
  if (std::ranges::any_of(given, [&](int label) { return label < 0 || std::ranges::count(given, label) > 1; })) {
    throw InputError("{} has the predicted labels {}; expected distinct labels from 0", sample.id, given);
  }
  std::vector ranked(given.begin(), given.end());
  const auto& scores = image.class_scores;
  if (!scores.empty()) {
    ranked.resize(scores.size());
    std::iota(ranked.begin(), ranked.end(), 0);
    std::ranges::stable_sort(ranked, std::greater(), [&](int label) { return scores[label]; });
  }
  for (const auto& other : image.classes) {
    if (other.label != sample.label && other.role != Sample::Role::rival) std::erase(ranked, other.label);
  }
  ranked.resize(std::min<std::size_t>(ranked.size(), most_ranked_labels));
  record.ranked_labels = scores.empty() ? static_cast<int>(ranked.size()) : most_ranked_labels;
  if (!ranked.empty()) record.predicted_label = ranked.front();
  if (const auto place = std::ranges::find(ranked, sample.label); place != ranked.end()) {
    record.label_rank = static_cast<int>(place - ranked.begin()) + 1;
  }
}

ClassRecord score_class(const Sample& sample, std::span<const double> scores, const Rule& rule,
                        std::string_view origin) {
  thread_local BoxFinder finder;
  ClassRecord record{.label = sample.label, .was_resized = sample.height != map_side || sample.width != map_side};
  try {
    if (rule.has_masks) {
      record.evidence = mask_evidence(scores, sample.mask, rule);
    } else {
      finder.read(scores, rule.all_contours);
      record.evidence = finder.evidence(sample.boxes);
      record.boxed = {finder.silhouette(), {sample.boxes.begin(), sample.boxes.end()}};
    }
  } catch (const Error&) {
    require_scores(scores, origin);
    throw;
  }
  record.sketch = MapSketch::of(scores);
  record.is_faint = is_faint(scores, record.sketch, rule);
  return record;
}

void check_repeated_class(std::string_view id, const ClassRecord& first, const ClassRecord& second) {
  if (first.label != second.label) {
    throw InputError("{} came twice, with the labels {} and {}", id, first.label, second.label);
  }
  // Rounding touches all of a map. If the sampled pixels are exactly alike, a change elsewhere is not rounding.
  const bool is_edited = first.sketch.digest == second.sketch.digest && first.evidence != second.evidence;
  if (is_edited || !first.sketch.resembles(second.sketch)) {
    throw InputError("{} came twice, with different maps; each image has one map, so start anew for each pass", id);
  }
}

}  // namespace

ImageRecord make_record(const ImageSample& image, const Rule& rule, const MapOptions& options, const Extras& extras) {
  check_labels(image);
  thread_local std::vector<ScoreMap> buffers;
  buffers.resize(std::max(buffers.size(), image.classes.size()));
  ImageRecord record{.class_scores = {image.class_scores.begin(), image.class_scores.end()}};
  std::vector<std::span<const double>> maps;
  std::vector<std::size_t> scored;
  for (const auto& sample : image.classes) {
    const bool is_scored = sample.role == Sample::Role::scored;
    if (is_scored) check_truth(sample, rule);
    const auto origin = image.classes.size() == 1 ? fmt::format("the map of {}", sample.id)
                                                  : fmt::format("the map of class {} in {}", sample.label, sample.id);
    maps.push_back(prepare_map(sample.map, sample.height, sample.width, options, origin, buffers[maps.size()]));
    if (sample.role != Sample::Role::rival && !record.class_scores.empty()) record.labels.push_back(sample.label);
    if (!is_scored) {
      require_scores(maps.back(), origin);
      continue;
    }
    scored.push_back(maps.size() - 1);
    rank_label(image, sample, record.classes.emplace_back(score_class(sample, maps.back(), rule, origin)));
  }
  if (!extras.empty()) {
    auto evidence = measure_extras(image, maps, extras, options);
    for (std::size_t place = 0; place < scored.size(); ++place)
      record.classes[place].games = evidence.games[scored[place]];
    record.whole = std::move(evidence.whole);
  }
  std::ranges::sort(record.classes, {}, &ClassRecord::label);
  return record;
}

void check_repeat(std::string_view id, const ImageRecord& first, const ImageRecord& second) {
  if (first.classes.size() != second.classes.size()) {
    throw InputError("{} came twice, with {} and with {} classes", id, first.classes.size(), second.classes.size());
  }
  for (std::size_t place = 0; place < first.classes.size(); ++place) {
    check_repeated_class(id, first.classes[place], second.classes[place]);
  }
}

}  // namespace wsol
