#pragma once

#include "wsol/train/config.hpp"

/// Which runs can share work, as far as their flags tell. The trainer also compares the contents of their inputs.
namespace wsol {

/// Equal for runs that differ only in how they are scored, and so have one training.
Settings training_settings(const TrainConfig& config);

/// Whether the network's loss and its own map read the images only through a frozen trunk (Method::frozen_features).
bool has_shared_trunk(const ModelConfig& model);

/// Among runs that have one, equal for those whose heads read the same batches through the same frozen trunk.
Settings trunk_settings(const TrainConfig& config);

}  // namespace wsol
