#pragma once

#include <string>
#include <vector>

#include "wsol/report/report.hpp"

namespace wsol {

struct FigureOptions {
  /// `output`, whose ending is .png, .pdf or .svg; `seed`; the roots; and the caller's fields.
  ReportOptions common;
  std::string kind = "maps";  ///< Or "curves".
  bool caption = true;        ///< Whether the caption is drawn under the figure. It is returned either way.

  std::vector<std::string> image_ids;  ///< If there are none, `rows` images are chosen as `choose` says.
  std::string choose = "random";       ///< Or "difference", between the first two methods.
  int rows = 4;

  std::vector<int> ious;  ///< Those that get a plot of curves. Empty means all that were scored.

  void add_flags(Flags& flags);
};

/// Draws the methods of these run folders, result files and sweep folders, which must be of one split, and returns the
/// caption. Makes no collective call.
std::string write_figure(const std::vector<std::filesystem::path>& inputs, const FigureOptions& options);

}  // namespace wsol
