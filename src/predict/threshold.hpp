#pragma once

#include "wsol/predict/predict.hpp"
#include "wsol/train/localizer.hpp"

namespace wsol::prediction {

struct Threshold {
  double value = 0;
  bool is_given = false;
  std::string origin;            ///< Where it came from, for a reader.
  bool suits_prediction = true;  ///< False if it was chosen for another box than the largest contour's.
};

/// --threshold; or else the best on val for the box that is predicted, from the run's result if that is of these
/// weights, and otherwise by scoring val now. Collective.
Threshold choose_threshold(const PredictOptions& options, const Checkpoint& checkpoint, const Localizer& localizer,
                           const Communicator& group);

}  // namespace wsol::prediction
