#pragma once

#include "wsol/predict/predict.hpp"
#include "wsol/train/localizer.hpp"

namespace wsol::prediction {

struct Threshold {
  std::optional<double> value;   ///< None gives each map its own Otsu level.
  std::string kind;              ///< "flag", "val", "default" or "otsu".
  std::string origin;            ///< Where it came from, for a reader.
  bool suits_prediction = true;  ///< False if it was chosen for another box than the largest contour's.
};

/// For maps that no val was scored with. `are_calibrated` is for those of the probe and of refinement, whose objects
/// stand clear of the background.
Threshold threshold_without_val(const PredictOptions& options, bool are_calibrated);

/// --threshold; or else the best on val for the box that is predicted, from the run's result if that is of these
/// weights, and otherwise by scoring val now. For a model that has no val with truth, as above. Collective.
Threshold choose_threshold(const PredictOptions& options, const Checkpoint& checkpoint, const Localizer& localizer,
                           const Communicator& group);

}  // namespace wsol::prediction
