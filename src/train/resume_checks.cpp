#include "resume_checks.hpp"

#include <fmt/ranges.h>

#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/train/run_folder.hpp"

namespace wsol {
namespace {

/// A run may have been made longer since.
std::vector<std::string> changes_but_for_extension(const Checkpoint& checkpoint, const TrainConfig& config) {
  auto now = config.settings();
  if (is_extension(checkpoint, config)) now.erase("epochs");
  return changed_hyperparameters(checkpoint.settings, now);
}

}  // namespace

bool is_extension(const Checkpoint& checkpoint, const TrainConfig& config) {
  const auto earlier = checkpoint.settings.find("epochs");
  return earlier != checkpoint.settings.end() && parse_number(earlier->second).value_or(config.epochs) < config.epochs;
}

void check_settings_to_resume(const Checkpoint& resumed, const TrainConfig& config) {
  if (!resumed.state) throw InputError("{} holds no training state to resume", resumed.file.origin);
  const auto changes = changes_but_for_extension(resumed, config);
  if (!changes.empty()) {
    throw InputError("cannot resume {} with other hyperparameters: {}", config.run.folder(), fmt::join(changes, "; "));
  }
  if (is_extension(resumed, config) && config.optimiser.lr_schedule == "cosine") {
    log::warn(
        "a cosine schedule depends on --epochs, so this will differ from a run that was this long from the start");
  }
}

void check_inputs_to_resume(const Checkpoint& resumed, const TrainConfig& config, const RunInputs& today) {
  const auto changes = changed_inputs(resumed.state->inputs, today);
  if (!changes.empty()) {
    throw InputError(
        "cannot resume {}: {} have changed since it began. Restore them, or choose another --experiment_name",
        config.run.folder(), fmt::join(changes, " and "));
  }
}

void check_is_of_run(const Checkpoint& checkpoint, const TrainConfig& config, const RunState& state) {
  if (!checkpoint.state || !changes_but_for_extension(checkpoint, config).empty() ||
      !changed_inputs(checkpoint.state->inputs, state.inputs).empty()) {
    throw InputError("{} is not of this run, so it is not tested as this run's; put the run's own back",
                     checkpoint.file.origin);
  }
}

void check_result_is_current(const Result& result, const TrainConfig& config, const Split& test) {
  const auto path = config.run.folder() / run_files::result;
  if (result.split != test.name() || !changed_hyperparameters(result.settings, config.settings()).empty()) {
    throw InputError("{} is not this run's test result; move it away, and the same command tests the run again", path);
  }
  std::vector<std::string> changes;
  if (result.fingerprint != test.fingerprint()) changes.emplace_back("the test lists");
  if (const auto images = test.image_fingerprint();
      images && result.image_fingerprint && images != result.image_fingerprint) {
    changes.emplace_back("the test images");
  }
  if (!changes.empty()) {
    throw InputError(
        "{} have changed since {} was scored. Move that file away to have the same command test again, or score the "
        "checkpoint with wsol_dist evaluate",
        fmt::join(changes, " and "), path);
  }
}

}  // namespace wsol
