#include <fmt/ranges.h>

#include <algorithm>

#include "wsol/core/text.hpp"
#include "wsol/metrics/compare.hpp"

namespace wsol {
namespace {

using Row = std::vector<std::string>;

std::string figure(double percent) { return fmt::format("{:.2f}", percent); }

std::string heading(const Result& result) {
  return fmt::format("{} {}, {} images ({}the official split)", result.dataset, result.split, result.images,
                     result.is_official ? "" : "not ");
}

}  // namespace

std::string format_result(const Result& result) {
  std::vector<Row> rows = {{"Metric", "Score", "Best threshold"}, {result.metric, figure(result.localization), ""}};
  for (const auto& given : result.at_thresholds) {
    rows[0].push_back(given.origin == "fixed" ? "At the fixed threshold"
                                              : fmt::format("At {}'s thresholds", given.origin));
    rows[1].push_back(result.rule.has_masks ? "" : figure(given.localization));
  }
  for (const auto& score : result.scores) {
    Row row = {score.name, figure(score.value), score.threshold ? fmt::format("{:g}", *score.threshold) : ""};
    for (const auto& given : result.at_thresholds) {
      const auto same = std::ranges::find(given.scores, score.name, &Score::name);
      row.push_back(
          same == given.scores.end() ? "" : fmt::format("{:.2f} at {:g}", same->value, same->threshold.value_or(0)));
    }
    rows.push_back(row);
  }
  if (result.classification) rows.push_back({"Classification", figure(*result.classification)});

  auto text = fmt::format("{}\n{}", heading(result), format_table(rows));
  if (const auto& interval = result.interval) {
    text += fmt::format("\n95% interval of {}: {:.2f} to {:.2f} ({} resamples of the images)", result.metric,
                        interval->low, interval->high, interval->resamples);
  }
  if (!result.rule.has_masks && result.rule.averages_ious && result.rule.ious != Rule().ious) {
    text += fmt::format("\nNote: the mean is over IoU {}, not the benchmark's 30, 50, 70",
                        fmt::join(result.rule.ious, ", "));
  }
  for (const auto& note : result.notes) text += "\nNote: " + note;
  return text;
}

std::string format_comparison(const Result& a, const Result& b, const Comparison& comparison) {
  const auto row = [](const std::string& name, double first, double second) {
    return Row{name, figure(first), figure(second), fmt::format("{:+.2f}", second - first)};
  };
  std::vector<Row> rows = {{"Metric", "A", "B", "B - A"}, row(a.metric, a.localization, b.localization)};
  for (const auto& score : a.scores) {
    if (const auto* other = b.find_score(score.name)) rows.push_back(row(score.name, score.value, other->value));
  }
  if (a.classification && b.classification) rows.push_back(row("Classification", *a.classification, *b.classification));
  const auto& interval = comparison.interval;
  const auto verdict =
      comparison.is_significant()
          ? fmt::format("{} is ahead by more than the choice of images explains.", interval.low > 0 ? "B" : "A")
          : "The choice of images could explain this gap.";
  return fmt::format("{}\n{}\n95% interval of B - A in {}: {:+.2f} to {:+.2f} ({} paired resamples of the images)\n{}",
                     heading(a), format_table(rows), a.metric, interval.low, interval.high, interval.resamples,
                     verdict);
}

}  // namespace wsol
