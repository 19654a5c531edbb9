#pragma once

#include "canvas.hpp"
#include "entries.hpp"
#include "wsol/report/figure.hpp"

namespace wsol::report {

inline constexpr double figure_margin = 4;

struct Figure {
  Drawing drawing;
  std::string caption;
};

/// Images in rows and entries in columns.
Figure maps_figure(const std::vector<Entry>& entries, const FigureOptions& options);
/// threshold_plots of the entries, side by side over one legend.
Figure curves_figure(const std::vector<Entry>& entries, const FigureOptions& options);

/// A curve for each entry, which is the mean over its seeds: of box accuracy at each of `ious`, or with masks, of pixel
/// IoU. No `ious` means all that every entry has, and one that an entry lacks is an InputError.
std::vector<Plot> threshold_plots(const std::vector<Entry>& entries, std::vector<int> ious = {});

}  // namespace wsol::report
