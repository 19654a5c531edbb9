#pragma once

#include <string>
#include <vector>

#include "run.hpp"
#include "wsol/records/output.hpp"
#include "wsol/sweep/summary.hpp"

/// The parts of pages, as HTML.
namespace wsol::report {

/// Everything about one run or evaluation.
std::string run_sections(const Run& run, const ReportOptions& options);
/// A list of the runs, and their curves side by side.
std::string runs_sections(const std::vector<Run>& runs);
std::string sweep_sections(const SweepSummary& sweep);

/// The best, the worst and random images, or why there are none. Also saves them if the options say so, and then it is
/// an InputError to have none. Needs a result.
std::string examples(const Run& run, const ReportOptions& options);

/// The kinds of error, with pictures of each, and the scores by size. Nothing if the result has none.
std::string errors_section(const Run& run, const ReportOptions& options);
/// Their tables, with a row for each method.
std::string errors_side_by_side(const std::vector<Run>& runs);

/// Claims each file that `examples` may save.
void claim_overlays(const ReportOptions& options, Output& output);

/// Plots of loss, localization and classification per epoch.
std::string epoch_plots(const History& history);
/// For each dataset, plots of the runs' loss and val localization per epoch.
std::string epoch_plots(const std::vector<Run>& runs);
/// Plots of accuracy against threshold, or of precision, recall and pixel IoU.
std::string threshold_plots(const Result& result);

/// For each split and backbone, plots with a curve against the threshold for each method.
std::string method_curves(const std::vector<Run>& runs);

/// With two decimals, or nothing.
std::string figure(std::optional<double> percent);

}  // namespace wsol::report
