#pragma once

#include "wsol/train/checkpoint.hpp"

/// The settings under `training_prefix`, by which results of other seeds are told from those of other experiments.
namespace wsol {

/// Digests of what a run with these flags was trained on. Those of images that the seed draws are left out.
Settings describe_training_inputs(const Settings& flags, RunInputs inputs);

/// For a result of this checkpoint: those digests, its hyperparameters, and the point of its run that it holds. Empty
/// for a converted checkpoint, whose training is not known.
Settings describe_training(const Checkpoint& checkpoint);

}  // namespace wsol
