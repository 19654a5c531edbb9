#pragma once

#include <functional>
#include <string>
#include <vector>

#include "plot.hpp"
#include "wsol/images/draw.hpp"

struct _cairo;  // NOLINT(bugprone-reserved-identifier): Cairo's own name.

namespace wsol::report {

struct Rectangle {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
};

enum class Anchor { start, middle, end };

struct TextStyle {
  double size = 9;
  Anchor anchor = Anchor::start;
  Rgb colour{28, 36, 48};
  bool is_upright = false;  ///< Turned to read from bottom to top.
};

/// One drawing for every kind of file. Lengths are in points, from the top left corner.
class Canvas {
 public:
  explicit Canvas(_cairo* context) : context_(context) {}

  void picture(const Picture& picture, const Rectangle& place);
  void fill(const Rectangle& place, Rgb colour);
  void outline(const Rectangle& place, Rgb colour, double thickness);
  /// `dash` is the length of each stroke, or 0 for a solid line.
  void line(const std::vector<Point>& points, Rgb colour, double thickness, double dash = 0);
  /// `at` is on the baseline.
  void text(Point at, const std::string& text, const TextStyle& style = {});

 private:
  _cairo* context_;
};

double text_width(const std::string& text, double size);
/// Breaks at spaces, and inside a word that is too wide by itself.
std::vector<std::string> wrap_text(const std::string& text, double size, double width);

struct Drawing {
  double width = 0;
  double height = 0;
  std::function<void(Canvas&)> draw;
};

/// The bytes of a file. `ending` is ".png", ".pdf" or ".svg".
std::string render(const Drawing& drawing, const std::string& ending);
/// Whether `render` made these bytes.
bool is_rendered_figure(std::string_view bytes);

}  // namespace wsol::report
