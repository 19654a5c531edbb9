#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "figures.hpp"
#include "html.hpp"
#include "sections.hpp"
#include "wsol/metrics/masks.hpp"

namespace wsol::report {
namespace {

using EpochFigure = std::optional<double> EpochRecord::*;

std::vector<Point> per_epoch(const History& history, const std::string& split, EpochFigure figure) {
  std::vector<Point> points;
  for (const auto& record : history) {
    if (record.split == split && record.*figure) points.push_back({1.0 * record.epoch, *(record.*figure)});
  }
  return points;
}

std::string draw_epochs(std::string title, const std::string& unit, std::vector<Series> series) {
  std::vector<double> values;
  for (const auto& one : series) {
    for (const auto& point : one.points) values.push_back(point.y);
  }
  const Axis y{.title = unit, .is_logarithmic = unit == "loss" && suits_logarithm(values)};
  return draw({std::move(title), {.title = "epoch", .is_whole = true}, y, std::move(series)});
}

/// One for each, since terms may differ in size by any factor.
std::string loss_term_plots(const History& history) {
  std::map<std::string, std::vector<Point>> terms;
  for (const auto& record : history) {
    for (const auto& [name, value] : record.loss_terms) terms[name].push_back({1.0 * record.epoch, value});
  }
  std::string plots;
  for (const auto& [name, points] : terms)
    plots += draw_epochs("Loss: " + name, "loss", {{"train", palette[2], Mark::dotted_line, points}});
  return plots;
}

const Axis threshold_axis{"threshold of the score map", 0, 1};

std::string box_plots(const Result& result) {
  Plot plot{"Box accuracy against threshold", threshold_axis, {"%", 0, 100}};
  for (const auto& [iou, correct] : result.counts) {
    Series curve{"IoU " + iou, palette[plot.series.size() / 2 % palette.size()]};
    for (int index = 0; index < std::ssize(correct); ++index) {
      curve.points.push_back({result.rule.threshold(index), 100.0 * correct[index] / result.samples()});
    }
    plot.series.push_back({"", curve.colour, Mark::dots, {std::ranges::max(curve.points, {}, &Point::y)}});
    plot.series.push_back(curve);
  }
  return draw(plot);
}

std::string mask_plots(const Result& result) {
  const PixelCurve curve(result.counts.at("foreground"), result.counts.at("background"));
  Series tradeoff{"", palette[0]};
  std::vector<Series> by_threshold{{"pixel IoU", palette[0]}, {"precision", palette[1]}, {"recall", palette[2]}};
  for (int bin = 0; bin <= result.rule.threshold_count(); ++bin) {
    const double threshold = std::min(result.rule.threshold(bin), 1.0);
    by_threshold[0].points.push_back({threshold, 100 * curve.iou(bin)});
    by_threshold[2].points.push_back({threshold, 100 * curve.recall(bin)});
    if (curve.recall(bin) == 0) continue;  // Where no pixel may be taken, precision has no value.
    by_threshold[1].points.push_back({threshold, 100 * curve.precision(bin)});
    tradeoff.points.push_back({100 * curve.recall(bin), 100 * curve.precision(bin)});
  }
  // PxAP holds the first precision from recall 0, and so does the curve, which a constant map leaves one point.
  if (!tradeoff.points.empty()) tradeoff.points.push_back({0, tradeoff.points.back().y});
  return draw({"Precision against recall", {"recall, %", 0, 100}, {"precision, %", 0, 100}, {tradeoff}}) +
         draw({"Pixel scores against threshold", threshold_axis, {"%", 0, 100}, by_threshold});
}

}  // namespace

std::string epoch_plots(const History& history) {
  const auto scores = [&](const char* title, EpochFigure figure) {
    return draw_epochs(title, "%",
                       {{"test", palette[1], Mark::large_dots, per_epoch(history, "test", figure)},
                        {"val", palette[0], Mark::dotted_line, per_epoch(history, "val", figure)}});
  };
  const Series loss{"train", palette[2], Mark::dotted_line, per_epoch(history, "train", &EpochRecord::loss)};
  return draw_epochs("Loss", "loss", {loss}) + loss_term_plots(history) +
         scores("Localization", &EpochRecord::localization) + scores("Classification", &EpochRecord::classification);
}

std::string epoch_plots(const std::vector<Run>& runs) {
  std::map<std::string, std::vector<const Run*>> panels;
  for (const auto& run : runs) {
    if (!run.history.empty()) panels[run.setting("dataset_name") + " " + run.setting("architecture")].push_back(&run);
  }
  std::string plots;
  for (const auto& [title, members] : panels) {
    // More runs than colours go on in further plots.
    for (std::size_t first = 0; first < members.size(); first += palette.size()) {
      const auto some = std::span(members).subspan(first, std::min(palette.size(), members.size() - first));
      const auto curves = [&](const char* split, EpochFigure figure) {
        std::vector<Series> series;
        series.reserve(some.size());
        for (const auto* run : some) {
          series.push_back(
              {run->name, palette[series.size()], Mark::dotted_line, per_epoch(run->history, split, figure)});
        }
        return series;
      };
      plots += draw_epochs(title + ": training loss", "loss", curves("train", &EpochRecord::loss));
      plots += draw_epochs(title + ": val localization", "%", curves("val", &EpochRecord::localization));
    }
  }
  return plots;
}

std::string method_curves(const std::vector<Run>& runs) {
  std::string plots;
  for (const auto& group : comparable_runs(runs)) {
    for (const auto& members : partition(group, [](const Run* run) { return run->setting("architecture"); })) {
      const auto entries = make_entries(members);
      for (std::size_t first = 0; first < entries.size(); first += palette.size()) {
        const auto some = std::span(entries).subspan(first, std::min(palette.size(), entries.size() - first));
        for (auto plot : threshold_plots(std::vector(some.begin(), some.end()))) {
          plot.title =
              fmt::format("{} {}: {}", members[0]->result->dataset, members[0]->setting("architecture"), plot.title);
          plots += draw(plot);
        }
      }
    }
  }
  return html::grid(plots);
}

std::string threshold_plots(const Result& result) {
  return result.rule.has_masks ? mask_plots(result) : box_plots(result);
}

}  // namespace wsol::report
