#include "wsol/metrics/tally.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace wsol {

Tally::Tally(Rule rule) : rule_(std::move(rule)), ious_(rule_.ious) {
  if (std::ranges::find(ious_, 50) == ious_.end()) ious_.push_back(50);
  counters_.resize((rule_.has_masks ? 2 * bin_count(rule_) : ious_.size() * (rule_.threshold_count() + 1)) + 1);
}

int Tally::first_counter(int iou) const {
  return static_cast<int>(std::ranges::find(ious_, iou) - ious_.begin()) * (rule_.threshold_count() + 1);
}

void Tally::append_steps(const Evidence& evidence, std::span<const int> ious, std::vector<Step>& steps) const {
  std::vector<ThresholdRun> runs;
  for (const int iou : ious) {
    runs.clear();
    append_correct_runs(evidence, rule_, iou, runs);
    const int first = first_counter(iou);
    for (const auto& run : runs) steps.push_back({first + run.begin, first + run.end});
  }
}

void Tally::add(const Evidence& evidence) {
  ++counters_.back();
  if (rule_.has_masks) {
    std::ranges::transform(evidence, counters_, counters_.begin(), std::plus());
    return;
  }
  std::vector<Step> steps;
  append_steps(evidence, ious_, steps);
  for (const auto& step : steps) {
    ++counters_[step.up];
    --counters_[step.down];
  }
}

std::vector<std::int64_t> Tally::correct(int iou) const {
  std::vector<std::int64_t> counts(rule_.threshold_count());
  const auto changes = counters_.begin() + first_counter(iou);
  std::partial_sum(changes, changes + std::ssize(counts), counts.begin());
  return counts;
}

std::span<const std::int64_t> Tally::foreground() const { return std::span(counters_).first(bin_count(rule_)); }

std::span<const std::int64_t> Tally::background() const {
  return std::span(counters_).subspan(bin_count(rule_), bin_count(rule_));
}

std::optional<double> Tally::localization() const {
  if (rule_.has_masks) return pixel_curve().pxap();
  if (images() == 0) return std::nullopt;
  const auto ious = rule_.headline_ious();
  double sum = 0;
  for (const int iou : ious)
    sum += static_cast<double>(std::ranges::max(correct(iou))) * 100 / static_cast<double>(images());
  return sum / static_cast<double>(ious.size());
}

}  // namespace wsol
