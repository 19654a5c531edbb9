#include <fmt/ranges.h>

#include "figures.hpp"
#include "scale.hpp"
#include "wsol/core/error.hpp"
#include "wsol/metrics/masks.hpp"

namespace wsol::report {
namespace {

constexpr double plot_width = 190;
constexpr double plot_height = 160;
constexpr double label_size = 7.5;

/// In percent, at each threshold.
std::vector<double> curve_of(const Result& result, int iou) {
  std::vector<double> curve(result.rule.threshold_count());
  if (result.rule.has_masks) {
    const PixelCurve pixels(result.counts.at("foreground"), result.counts.at("background"));
    for (int index = 0; index < std::ssize(curve); ++index) curve[index] = 100 * pixels.iou(index);
    return curve;
  }
  const auto& correct = result.counts.at(std::to_string(iou));
  for (std::size_t index = 0; index < curve.size(); ++index) curve[index] = 100.0 * correct[index] / result.samples();
  return curve;
}

std::vector<Point> mean_curve(const Entry& entry, int iou) {
  const auto& rule = entry.first().result->rule;
  std::vector<Point> points(rule.threshold_count());
  for (const auto* result : entry.results()) {
    const auto curve = curve_of(*result, iou);
    for (int index = 0; index < std::ssize(points); ++index) {
      points[index] = {rule.threshold(index),
                       points[index].y + (curve[index] / static_cast<double>(entry.runs.size()))};
    }
  }
  return points;
}

Rgb rgb_of(const std::string& hexadecimal) {
  const auto byte = [&](int at) {
    return static_cast<std::uint8_t>(std::stoi(hexadecimal.substr(at, 2), nullptr, 16));
  };
  return {byte(1), byte(3), byte(5)};
}

void draw_plot(Canvas& canvas, const Plot& plot, double plot_left) {
  const Rectangle frame{plot_left + 32, 18, plot_width - 40, plot_height - 44};
  const double frame_bottom = frame.y + frame.height;
  const Scale x(plot.x, {}, frame.x, frame.x + frame.width);
  const Scale y(plot.y, {}, frame_bottom, frame.y);
  constexpr Rgb grid_colour{223, 227, 233};
  for (const auto& [value, label] : x.ticks()) {
    canvas.line({{x(value), frame.y}, {x(value), frame_bottom}}, grid_colour, 0.5);
    canvas.text({x(value), frame_bottom + 10}, label, {label_size, Anchor::middle});
  }
  for (const auto& [value, label] : y.ticks()) {
    canvas.line({{frame.x, y(value)}, {frame.x + frame.width, y(value)}}, grid_colour, 0.5);
    canvas.text({frame.x - 3, y(value) + 2.5}, label, {label_size, Anchor::end});
  }
  const double middle = frame.x + (frame.width / 2);
  canvas.text({middle, frame.y - 6}, plot.title, {8.5, Anchor::middle});
  canvas.text({middle, frame_bottom + 21}, plot.x.title, {label_size, Anchor::middle});
  canvas.text({plot_left + 10, frame.y + (frame.height / 2)}, plot.y.title,
              {.size = label_size, .anchor = Anchor::middle, .is_upright = true});
  for (const auto& series : plot.series) {
    auto points = series.points;
    for (auto& point : points) point = {x(point.x), y(point.y)};
    canvas.line(points, rgb_of(series.colour), 1.1, series.dash);
  }
}

struct LegendItem {
  Point at;
  const Series* series;
  std::vector<std::string> lines;
};

constexpr double sample_length = 16;
constexpr double legend_leading = 11;

/// Left to right, and on to a new row where the width ends.
std::vector<LegendItem> lay_out_legend(const Plot& plot, double width) {
  std::vector<LegendItem> items;
  constexpr double indent = 12;
  Point at{indent, plot_height + 7};
  for (const auto& series : plot.series) {
    const double item_width = sample_length + 3 + text_width(series.name, label_size);
    if (!items.empty() && at.x + item_width > width - figure_margin) {
      at = {indent, at.y + (legend_leading * static_cast<double>(items.back().lines.size()))};
    }
    items.push_back(
        {at, &series, wrap_text(series.name, label_size, width - figure_margin - indent - sample_length - 3)});
    at.x += item_width + 10;
  }
  return items;
}

}  // namespace

std::vector<Plot> threshold_plots(const std::vector<Entry>& entries, std::vector<int> ious) {
  const auto& rule = entries.front().first().result->rule;
  const auto lacking = [&](int iou) {
    return std::ranges::find_if(
        entries, [&](const Entry& entry) { return !entry.first().result->counts.contains(std::to_string(iou)); });
  };
  for (const int iou : ious) {
    if (lacking(iou) != entries.end())
      throw InputError("--ious has {}, at which {} was not scored", iou, lacking(iou)->name);
  }
  if (ious.empty()) {
    ious = rule.counted_ious();
    std::erase_if(ious, [&](int iou) { return lacking(iou) != entries.end(); });
  }
  if (rule.has_masks) ious = {0};
  std::vector<Plot> plots;
  for (const int iou : ious) {
    Plot plot{rule.has_masks ? "Pixel IoU" : fmt::format("Box accuracy at IoU {}", iou),
              {"threshold of the score map", 0, 1},
              {"%", 0, 100}};
    for (const auto& entry : entries) {
      const auto place = plot.series.size();
      constexpr std::array dashes{0.0, 4.0, 1.2};
      plot.series.push_back({entry.name, palette[place % palette.size()], Mark::line, mean_curve(entry, iou),
                             dashes[place / palette.size() % dashes.size()]});
    }
    plots.push_back(std::move(plot));
  }
  return plots;
}

Figure curves_figure(const std::vector<Entry>& entries, const FigureOptions& options) {
  const auto plots = threshold_plots(entries, options.ious);
  const double width = plot_width * static_cast<double>(plots.size());
  const auto last = lay_out_legend(plots.front(), width).back();
  const auto draw = [=](Canvas& canvas) {
    for (int place = 0; place < std::ssize(plots); ++place) draw_plot(canvas, plots[place], place * plot_width);
    for (auto [at, series, lines] : lay_out_legend(plots.front(), width)) {
      canvas.line({{at.x, at.y - 2.5}, {at.x + sample_length, at.y - 2.5}}, rgb_of(series->colour), 1.5, series->dash);
      for (const auto& line : lines) {
        canvas.text({at.x + sample_length + 3, at.y}, line, {label_size});
        at.y += legend_leading;
      }
    }
  };
  const auto& result = *entries.front().first().result;
  auto caption =
      fmt::format("{} against the threshold of the score map, on {} {} ({} images).",
                  result.rule.has_masks ? "Pixel IoU" : "Box accuracy", result.dataset, result.split, result.images);
  std::map<std::size_t, std::vector<std::string>> names_by_count;
  for (const auto& entry : entries) {
    if (entry.runs.size() > 1) names_by_count[entry.runs.size()].push_back(entry.name);
  }
  for (const auto& [count, names] : names_by_count)
    caption += fmt::format(" Means of {} seeds: {}.", count, fmt::join(names, ", "));
  return {{width, last.at.y + (legend_leading * static_cast<double>(last.lines.size())) - 5, draw}, caption};
}

}  // namespace wsol::report
