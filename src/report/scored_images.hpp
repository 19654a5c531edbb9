#pragma once

#include "run.hpp"
#include "wsol/eval/overlay.hpp"

namespace wsol::report {

/// Some images of a result, with their maps made again, since results store none.
struct ScoredImages {
  struct One {
    Picture picture;
    std::string class_name;
    std::string taken_for;   ///< The predicted class, if it is another.
    Overlay overlay;         ///< At the result's quality_threshold.
    std::vector<Box> truth;  ///< Empty with masks.
    std::optional<TruthMask> mask;
    ScoreMap map;
    bool has_changed = false;  ///< Whether the map is known not to be the one that was scored.
  };
  std::vector<One> images;
  std::string why_grey;  ///< If the pictures could not be read, which leaves a grey ground.
};

/// `chosen` are places in the result's outcomes. Throws if the lists, the maps or the checkpoint cannot be had.
ScoredImages redraw_images(const Run& run, const std::vector<std::int64_t>& chosen, const ReportOptions& options);

}  // namespace wsol::report
