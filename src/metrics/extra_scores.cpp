#include "extra_scores.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "segmentation.hpp"
#include "wsol/core/error.hpp"
#include "wsol/metrics/tally.hpp"

namespace wsol {
namespace {

using ImageWeights = std::span<const std::uint32_t>;

/// Each image's, in order.
std::vector<const WholeImage*> whole_images(const Result& result) {
  const auto images = result.image_of_each_outcome();
  std::vector<const WholeImage*> wholes;
  for (std::size_t place = 0; place < images.size(); ++place) {
    if (images[place] == wholes.size()) wholes.push_back(&result.outcomes[place].whole);
  }
  return wholes;
}

std::set<int> labels_with_trials(const Result& result) {
  std::set<int> labels;
  for (const auto& outcome : result.outcomes) {
    if (outcome.games.pointing != Games::unplayed) labels.insert(outcome.label);
  }
  return labels;
}

WeightedScore game_score(const Result& result, Extra game) {
  struct Trial {
    std::uint32_t image;
    std::size_t group;
    std::int64_t gain;  ///< Out of Games::all_energy.
  };
  // Only the pointing game is a mean of classes. In it a class without trials counts 0, but not one that a resample
  // happens to miss, which would put the interval below the score.
  const bool is_by_class = game == Extra::pointing;
  const auto images = result.image_of_each_outcome();
  std::map<int, std::size_t> groups;
  std::vector<Trial> trials;
  for (std::size_t place = 0; place < images.size(); ++place) {
    const auto& outcome = result.outcomes[place];
    const auto [pointing, energy] = outcome.games;
    if (pointing == Games::unplayed) continue;
    const bool is_hit = pointing >= (is_by_class ? Games::near : Games::on_object);
    const auto group = groups.emplace(is_by_class ? outcome.label : 0, groups.size()).first->second;
    trials.push_back({images[place], group, game == Extra::energy ? energy : is_hit ? Games::all_energy : 0});
  }
  const double share_with_trials = is_by_class ? 1.0 * std::ssize(groups) / result.class_count : 1;
  return [trials, share_with_trials, count = groups.size()](ImageWeights weights) {
    std::vector<std::int64_t> gains(count);
    std::vector<std::int64_t> played(count);
    for (const auto& trial : trials) {
      gains[trial.group] += weights[trial.image] * trial.gain;
      played[trial.group] += weights[trial.image];
    }
    double sum = 0;
    double drawn = 0;
    for (std::size_t group = 0; group < count; ++group) {
      if (played[group] == 0) continue;
      sum += static_cast<double>(gains[group]) / static_cast<double>(played[group] * Games::all_energy);
      ++drawn;
    }
    return 100 * sum / drawn * share_with_trials;
  };
}

/// A score at each of its thresholds.
using WeightedCurve = std::function<std::vector<double>(ImageWeights)>;

WeightedCurve corloc_curve(const Result& result) {
  const Tally empty({.interval = result.rule.interval, .ious = {50}});
  std::vector<std::vector<Tally::Step>> steps;
  for (const auto* image : whole_images(result))
    empty.append_steps(image->corloc, std::array{50}, steps.emplace_back());
  return [empty, steps](ImageWeights weights) {
    auto tally = empty;
    for (std::size_t image = 0; image < steps.size(); ++image) {
      for (const auto& step : steps[image]) {
        tally.counters()[step.up] += weights[image];
        tally.counters()[step.down] -= weights[image];
      }
    }
    std::vector<double> curve;
    for (const auto correct : tally.correct(50)) curve.push_back(100.0 * correct / std::ssize(steps));
    return curve;
  };
}

SeedCounts seed_counts(std::span<const WholeImage* const> images, int class_count, ImageWeights weights) {
  SeedTally tally(class_count);
  for (std::size_t image = 0; image < images.size(); ++image) tally.add(images[image]->seeds, weights[image]);
  return tally.counts();
}

WeightedCurve curve_of(const Result& result, Extra extra) {
  if (extra == Extra::corloc) return corloc_curve(result);
  return [images = whole_images(result), classes = result.class_count, extra](ImageWeights weights) {
    return mean_ious(seed_counts(images, classes, weights), extra);
  };
}

double corloc_at(double threshold, const Result& result) {
  const auto is_correct = [&](const WholeImage* image) { return iou_at(image->corloc, threshold) > 0; };
  return 100.0 * std::ranges::count_if(whole_images(result), is_correct) / result.images;
}

/// At the lowest of its best thresholds, and at those that were given.
void add_thresholded(Extra extra, const ScoreOptions& options, ImageWeights once, Result& result) {
  const std::string name = extra_names[static_cast<int>(extra)].title;
  const bool is_corloc = extra == Extra::corloc;
  const auto curve = curve_of(result, extra)(once);
  const auto best = static_cast<int>(std::ranges::max_element(curve) - curve.begin());
  result.scores.push_back({name, curve[best], is_corloc ? result.rule.threshold(best) : 1.0 * best / seed_thresholds});
  for (auto& given : result.at_thresholds) {
    auto threshold = options.fixed_threshold;
    if (given.origin != "fixed") {
      const auto* namesake = options.thresholds_from->find_score(name);
      threshold = namesake == nullptr ? std::nullopt : namesake->threshold;
    }
    if (!threshold) continue;
    given.scores.push_back(
        {name, is_corloc ? corloc_at(*threshold, result) : curve[seed_threshold_index(*threshold)], threshold});
  }
  if (is_corloc || result.segmentation) return;
  result.segmentation = {name, best, result.split, curve, seed_counts(whole_images(result), result.class_count, once)};
}

double average_precision(std::vector<std::pair<float, bool>> ranked) {
  std::ranges::sort(ranked, std::greater());
  double sum = 0;
  double found = 0;
  double found_earlier = 0;
  for (std::size_t place = 0; place < ranked.size(); ++place) {
    found += ranked[place].second ? 1 : 0;
    if (place + 1 < ranked.size() && ranked[place + 1].first == ranked[place].first) continue;
    sum += (found - found_earlier) * found / static_cast<double>(place + 1);
    found_earlier = found;
  }
  return sum / found;
}

}  // namespace

WeightedScore weighted_score(const Result& result, Extra extra) {
  if (extra != Extra::corloc && !is_seed_miou(extra)) return game_score(result, extra);
  return [curve = curve_of(result, extra)](ImageWeights weights) { return std::ranges::max(curve(weights)); };
}

void summarise_extras(const Extras& extras, const ScoreOptions& options, Result& result) {
  const std::vector<std::uint32_t> once(result.images, 1);
  for (const auto& outcome : result.outcomes) {
    if (fits_classes(outcome.whole.seeds, result.class_count)) continue;
    throw InputError(
        "the class mask or the maps of {} have a class beyond the {} that there are. In a class mask 0 is background, "
        "label c is c + 1, and 255 is ignored",
        outcome.id, std::min(result.class_count, ClassMask::most_classes));
  }
  for (const auto extra : extras.all()) {
    if (extra == Extra::corloc || is_seed_miou(extra)) {
      add_thresholded(extra, options, once, result);
      continue;
    }
    const double value = game_score(result, extra)(once);
    if (std::isnan(value)) throw InputError("{} {} has no object to point at", result.dataset, result.split);
    result.scores.push_back({extra_names[static_cast<int>(extra)].title, value});
  }
  if (!extras.has(Extra::pointing)) return;
  if (const auto absent = result.class_count - std::ssize(labels_with_trials(result)); absent > 0) {
    result.notes.push_back(fmt::format(
        "The pointing game is a mean over all {} classes, as in TorchRay, and the {} that have no image count 0",
        result.class_count, absent));
  }
}

double mean_average_precision(std::span<const std::vector<float>> scores, std::span<const std::vector<int>> labels) {
  std::set<int> present;
  for (const auto& of_image : labels) present.insert(of_image.begin(), of_image.end());
  double sum = 0;
  for (const int label : present) {
    std::vector<std::pair<float, bool>> ranked(scores.size());
    for (std::size_t image = 0; image < scores.size(); ++image) {
      ranked[image] = {scores[image].at(label), std::ranges::count(labels[image], label) > 0};
    }
    sum += average_precision(std::move(ranked));
  }
  return 100 * sum / static_cast<double>(present.size());
}

}  // namespace wsol
