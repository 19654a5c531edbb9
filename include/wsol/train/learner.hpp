#pragma once

#include "wsol/dist/gradient_reducer.hpp"
#include "wsol/dist/precision.hpp"
#include "wsol/methods/method.hpp"
#include "wsol/train/batch_plan.hpp"
#include "wsol/train/optimiser.hpp"

namespace wsol {

/// A model that the ranks of a group train together. Every member function is collective.
class Learner {
 public:
  /// `options` are the weights' type and device.
  Learner(const TrainConfig& config, Classes classes, const at::TensorOptions& options, TensorGroup group);

  /// One update, without waiting for the device. Returns this rank's part of the batch's loss.
  at::Tensor step(const Inputs& inputs, const Share& share, std::int64_t step, int epoch);
  /// Gives every rank the root's running statistics, which are those of each batch's first group, and makes sure that
  /// no collective was broken off. The root's never change by this, so when it happens does not affect the outcome.
  void agree_on_statistics() const;

  Model model;
  Optimiser optimiser;
  Schedule schedule;
  Pass pass;
  Precision precision;               ///< Inputs should have its compute_type.
  std::vector<LossTerm> loss_terms;  ///< Of the last step.

 private:
  GradientReducer reducer_;
};

}  // namespace wsol
