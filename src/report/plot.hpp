#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace wsol::report {

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
inline constexpr std::array<const char*, 7> palette{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                    "#e69f00", "#56b4e9", "#1c2430"};

struct Point {
  double x = 0;
  double y = 0;
};

enum class Mark {
  line,
  dotted_line,  ///< A line with a dot at each point.
  dots,
  large_dots,
  rug,  ///< Strokes on the x axis, for points that have no y.
};

struct Series {
  std::string name;  ///< Empty keeps it out of the legend.
  std::string colour;
  Mark mark = Mark::line;
  std::vector<Point> points;
  double dash = 0;  ///< The length of a line's strokes, or 0 for a solid one.
};

struct Axis {
  std::string title;
  /// The ends, which otherwise follow the points.
  std::optional<double> low;
  std::optional<double> high;
  bool is_logarithmic = false;          ///< Needs positive values.
  bool is_whole = false;                ///< Has ticks only at integers.
  std::vector<std::string> categories;  ///< If there are any, a coordinate is an index into these.
};

struct Plot {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
};

/// An HTML figure with inline SVG, or nothing if there is no point to draw.
std::string draw(const Plot& plot);

/// Whether the values are positive, and crowd together on a linear axis.
bool suits_logarithm(std::vector<double> values);

}  // namespace wsol::report
