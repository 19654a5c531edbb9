#include <fmt/ranges.h>

#include <algorithm>

#include "wsol/core/text.hpp"
#include "wsol/metrics/seeds.hpp"
#include "wsol/metrics/unmeasured.hpp"

namespace wsol {
namespace {

using Row = std::vector<std::string>;

std::string figure(double percent) { return fmt::format("{:.2f}", percent); }

std::string heading(const Result& result) {
  return fmt::format("{} {}, {} ({}the official split)", result.dataset, result.split, describe_images(result),
                     result.is_official ? "" : "not ");
}

/// The spread of a score, if every result has it.
std::optional<Spread> spread_over(const Repeats& repeats, const auto& score_of) {
  std::vector<double> values;
  for (const auto* result : repeats) {
    const std::optional<double> value = score_of(*result);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return spread_of(values);
}

/// The heading, and a row for each score that both sides have.
std::string table_of_differences(const Repeats& a, const Repeats& b) {
  std::vector<Row> rows = {{"Metric", "A", "B", "B - A"}};
  const auto add_row = [&](const std::string& name, const auto& score_of) {
    const auto first = spread_over(a, score_of);
    const auto second = spread_over(b, score_of);
    if (!first || !second) return;
    rows.push_back(
        {name, format_spread(*first), format_spread(*second), fmt::format("{:+.2f}", second->mean - first->mean)});
  };
  add_row(a.front()->metric, [](const Result& result) { return result.localization; });
  for (const auto& score : a.front()->scores) {
    add_row(score.name, [&](const Result& result) {
      const auto* own = result.find_score(score.name);
      return own == nullptr ? std::nullopt : std::optional(own->value);
    });
  }
  add_row("Classification", [](const Result& result) { return result.classification; });
  return fmt::format("{}\n{}", heading(*a.front()), format_table(rows));
}

std::string verdict(const Interval& interval, std::string_view chance) {
  if (interval.low <= 0 && interval.high >= 0) return fmt::format("The choice of {} could explain this gap.", chance);
  return fmt::format("{} is ahead by more than the choice of {} explains.", interval.low > 0 ? "B" : "A", chance);
}

/// A line for the kinds of error and one for the sizes, each after a line break.
std::string breakdown_of(const Result& result) {
  if (!result.errors) return "";
  Row kinds;
  for (std::size_t kind = 0; kind < error_kinds.size(); ++kind) {
    if (static_cast<ErrorKind>(kind) == ErrorKind::wrong_class && !result.classification) continue;
    kinds.push_back(fmt::format("{} {}", lowercase(error_kinds[kind].title), result.errors->counts[kind]));
  }
  Row sizes;
  for (const auto& one : result.sizes)
    sizes.push_back(fmt::format("{} {:.2f} of {}", one.size, one.localization, one.images));
  return fmt::format("\nOne box around all above {:g}: {}\nBy the object's size: {}", result.errors->threshold,
                     fmt::join(kinds, ", "), fmt::join(sizes, ", "));
}

}  // namespace

std::string format_result(const Result& result) {
  if (!measured_localization(result)) {
    const auto table = format_table({{"Metric", "Score"}, {"Classification", figure(*result.classification)}});
    return fmt::format("{}\n{}\nNote: {}", heading(result), table, fmt::join(result.notes, "\nNote: "));
  }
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
  for (const auto& score : result.scores) {
    if (!score.interval) continue;
    text +=
        fmt::format("\n95% interval of {}: {:.2f} to {:.2f}", score.name, score.interval->low, score.interval->high);
  }
  if (const auto& seeds = result.segmentation) {
    text += fmt::format("\nThe best threshold of {} is chosen on {} itself", seeds->score, seeds->chosen_on);
  }
  text += breakdown_of(result);
  if (!result.rule.has_masks && result.rule.averages_ious && result.rule.ious != Rule().ious) {
    text += fmt::format("\nNote: the mean is over IoU {}, not the benchmark's 30, 50, 70",
                        fmt::join(result.rule.ious, ", "));
  }
  for (const auto& note : result.notes) text += "\nNote: " + note;
  return text;
}

std::string format_comparison(const Repeats& a, const Repeats& b, const SeedComparison& comparison) {
  const auto& [first, second, over_images, interval, of_extras] = comparison;
  auto text = table_of_differences(a, b);
  if (a.size() == 1 && b.size() == 1) {
    text +=
        fmt::format("\n95% interval of B - A in {}: {:+.2f} to {:+.2f} ({} paired resamples of the images)\n{}",
                    a.front()->metric, interval.low, interval.high, interval.resamples, verdict(interval, "images"));
  } else {
    text += fmt::format(
        "\nMeans and sample deviations over seeds: {} of A and {} of B\n"
        "95% interval of B - A in {}, over images alone: {:+.2f} to {:+.2f} ({} paired resamples)\n"
        "95% interval over images and seeds: {:+.2f} to {:+.2f}\n{}",
        first.count, second.count, a.front()->metric, over_images.low, over_images.high, over_images.resamples,
        interval.low, interval.high, verdict(interval, "images and seeds"));
  }
  for (const auto& [name, of_extra] : of_extras) {
    text += fmt::format("\n95% interval of B - A in {}: {:+.2f} to {:+.2f}", name, of_extra.low, of_extra.high);
  }
  for (const auto& [name, side] : {std::pair{"A", &a}, {"B", &b}}) {
    if (side->size() == 1 && a.size() + b.size() > 2) {
      text += fmt::format("\nNote: {} has one run, so its spread over seeds is unknown and left out", name);
    }
    if (const auto stage = unfinished_stage(*side->front()); !stage.empty()) {
      text += fmt::format("\nNote: {} is of an unfinished run, at {}", name, stage);
    }
  }
  return text;
}

}  // namespace wsol
