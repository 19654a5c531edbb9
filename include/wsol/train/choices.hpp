#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wsol/dist/device.hpp"
#include "wsol/train/config.hpp"

namespace wsol {

/// Replaces what depends on the job (the device, --precision auto and --batch_size_per_rank) with the choice made, so
/// that the settings define the experiment. `earlier` are those of the run that is resumed, if any, whose choices
/// stand.
void settle_choices(TrainConfig& config, const Device& device, int ranks, const Settings& earlier);

/// What a user should know about settled choices that are allowed, but perhaps not what was meant.
std::vector<std::string> cautions(const TrainConfig& config, int ranks);

/// Prints what is about to be trained, and its cautions.
void introduce(const TrainConfig& config, std::int64_t train_images, std::int64_t val_images, int ranks);

}  // namespace wsol
