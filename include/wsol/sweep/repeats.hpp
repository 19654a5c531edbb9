#pragma once

#include "wsol/core/error.hpp"
#include "wsol/dist/communicator.hpp"
#include "wsol/train/config.hpp"

namespace wsol {

/// Whether the run's folder holds the seeds of `train_repeats`, as the root sees it. Collective.
bool holds_repeats(const RunOptions& run, const Communicator& world);

/// Trains and tests `count` seeds of the experiment, counting up from its own, side by side on shares of the ranks.
/// Each is a run in the folder's seeds/. A folder that is resumed keeps the seeds that it has, so `count` may then be
/// 0. Prints their mean and deviation. Throws Stopped after a signal, and Diverged at the end if any seed did.
/// Collective.
void train_repeats(const TrainConfig& config, int count, const Communicator& world);

}  // namespace wsol
