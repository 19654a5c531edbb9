#pragma once

#include "wsol/train/checkpoint.hpp"
#include "wsol/train/config.hpp"

/// What a run has kept is compared with today's flags and data before it is used. Each check throws an InputError
/// that names what differs, and makes no collective call.
namespace wsol {

/// Whether the run is to be longer than when the checkpoint was written, which is the one change that is allowed.
bool is_extension(const Checkpoint& checkpoint, const TrainConfig& config);

void check_settings_to_resume(const Checkpoint& resumed, const TrainConfig& config);
void check_inputs_to_resume(const Checkpoint& resumed, const TrainConfig& config, const RunInputs& today);

/// For a checkpoint in the run's folder, which a user may have replaced.
void check_is_of_run(const Checkpoint& checkpoint, const TrainConfig& config, const RunState& state);

/// For the result of a finished run.
void check_result_is_current(const Result& result, const TrainConfig& config, const Split& test);

}  // namespace wsol
