#pragma once

#include "run.hpp"
#include "wsol/sweep/summary.hpp"

namespace wsol::report {

/// What the inputs hold. A sweep's runs are its winners.
struct Subjects {
  std::vector<std::string> names;  ///< Of the distinct inputs.
  std::vector<Run> runs;
  std::optional<SweepSummary> sweep;  ///< If it is the only input.
  std::vector<std::string> notes;
};

/// Each input is a run folder, a result file or a sweep folder. One that is named twice counts once.
/// `python_maps` are the maps of the results that were saved from Python, in their order.
Subjects read_subjects(const std::vector<fs::path>& inputs, const std::vector<std::string>& python_maps);

}  // namespace wsol::report
