#include "plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "html.hpp"
#include "scale.hpp"

namespace wsol::report {
namespace {

constexpr double left = 58;
constexpr double right = 366;
constexpr double top = 10;
constexpr double bottom = 186;

std::string draw_axes(const Plot& plot, const Scale& x, const Scale& y) {
  std::string svg;
  const auto line = [&](Point from, Point to) {
    svg += fmt::format("<line x1='{:.1f}' y1='{:.1f}' x2='{:.1f}' y2='{:.1f}'/>", from.x, from.y, to.x, to.y);
  };
  const auto label = [&](Point at, const char* anchor, const std::string& text, int angle = 0) {
    svg += fmt::format("<text transform='translate({:.1f} {:.1f}) rotate({})' text-anchor='{}'>{}</text>", at.x, at.y,
                       angle, anchor, html::escape(text));
  };
  line({left, bottom}, {right, bottom});
  for (const auto& tick : x.ticks()) {
    line({x(tick.value), top}, {x(tick.value), bottom});
    label({x(tick.value), bottom + 15}, "middle", tick.label);
  }
  for (const auto& tick : y.ticks()) {
    line({left, y(tick.value)}, {right, y(tick.value)});
    label({left - 5, y(tick.value) + 4}, "end", tick.label);
  }
  label({(left + right) / 2, bottom + 31}, "middle", plot.x.title);
  label({10, (top + bottom) / 2}, "middle", plot.y.title, -90);
  return svg;
}

/// A dot is a stroke of no length, so that a series is one element however many points it has.
std::string draw_series(const Series& series, const Scale& x, const Scale& y, bool is_crowded) {
  std::string line;
  std::string dots;
  for (const auto& point : series.points) {
    const auto place = fmt::format("{:.1f} {:.1f}", x(point.x), series.mark == Mark::rug ? bottom : y(point.y));
    line += (line.empty() ? "M" : "L") + place;
    dots += "M" + place + (series.mark == Mark::rug ? "v-8" : "h0");
  }
  const auto path = [&](const std::string& steps, double width) {
    return fmt::format("<path stroke='{}' stroke-width='{}' d='{}'/>", series.colour, width, steps);
  };
  if (series.mark == Mark::line) return path(line, 1.8);
  if (series.mark == Mark::dotted_line) return path(line, 1.8) + path(dots, 4.5);
  if (series.mark == Mark::rug) return path(dots, 2);
  return path(dots, series.mark == Mark::large_dots ? 10 : is_crowded ? 2.5 : 6);
}

}  // namespace

std::string draw(const Plot& plot) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const auto& series : plot.series) {
    for (const auto& point : series.points) {
      xs.push_back(point.x);
      if (series.mark != Mark::rug) ys.push_back(point.y);
    }
  }
  if (xs.empty()) return "";
  const Scale x(plot.x, xs, left, right);
  const Scale y(plot.y, ys, bottom, top);
  auto svg = draw_axes(plot, x, y);
  const auto has_many_dots = [](const Series& series) {
    return series.mark == Mark::dots && series.points.size() > 300;
  };
  const bool is_crowded = std::ranges::any_of(plot.series, has_many_dots);
  std::string legend;
  for (const auto& series : plot.series) {
    if (series.points.empty()) continue;
    svg += draw_series(series, x, y, is_crowded);
    if (series.name.empty()) continue;
    legend += fmt::format("<span><i style='background:{}'></i>{}</span>", series.colour, html::escape(series.name));
  }
  return fmt::format(
      "<figure class='plot'><figcaption>{0}</figcaption><svg viewBox='0 0 380 222' role='img' aria-label='{0}'>{1}"
      "</svg><div class='legend'>{2}</div></figure>\n",
      html::escape(plot.title), svg, legend);
}

bool suits_logarithm(std::vector<double> values) {
  std::ranges::sort(values);
  return !values.empty() && values.front() > 0 && values.back() >= 50 * values.front() &&
         values[(values.size() - 1) / 2] < 0.2 * values.back();
}

}  // namespace wsol::report
