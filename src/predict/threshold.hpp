#pragma once

#include "wsol/predict/predict.hpp"
#include "wsol/train/model_source.hpp"

namespace wsol::prediction {

struct Threshold {
  double value = 0;
  bool is_given = false;
  std::string origin;  ///< Where it came from, for a reader.
};

/// --threshold; or else the best on val, from the run's result if that is of these weights, and otherwise by scoring
/// val now. Collective.
Threshold choose_threshold(const PredictOptions& options, const Checkpoint& checkpoint, const Device& device,
                           const Communicator& group);

}  // namespace wsol::prediction
