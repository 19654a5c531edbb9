#pragma once

#include "wsol/methods/model_config.hpp"
#include "wsol/records/layout.hpp"
#include "wsol/train/checkpoint.hpp"

/// How runs and checkpoints know the --method_file that they were made with. Each of these does nothing for a built-in
/// method.
namespace wsol {

/// The training flags `given`, with those that --method_file implies. Throws an InputError if they contradict it.
Settings with_method_file(Settings given);

/// Throws an InputError unless the checkpoint's method has been loaded.
void require_method_of(const Checkpoint& checkpoint);

/// Throws an InputError if the file is not the one that the checkpoint was last trained with. If the user has allowed
/// that, it says so in `record`.
void note_edited_method(const Checkpoint& checkpoint, Settings& record);

/// As note_edited_method, in the run's course. The run keeps the checksum with which it began.
void continue_with_method_file(Checkpoint& resumed, ModelConfig& config);

void keep_method_file(const RunLayout& run);

}  // namespace wsol
