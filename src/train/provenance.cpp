#include "wsol/train/provenance.hpp"

#include <algorithm>

#include "wsol/methods/registry.hpp"
#include "wsol/metrics/experiment.hpp"
#include "wsol/train/run_folder.hpp"

namespace wsol {
namespace {

Settings with_training_prefix(const Settings& settings) {
  Settings prefixed;
  for (const auto& [name, value] : settings) prefixed[std::string(training_prefix) + name] = value;
  return prefixed;
}

}  // namespace

Settings describe_training_inputs(const Settings& flags, RunInputs inputs) {
  const auto complete = overlay(flags, TrainConfig().settings());
  const bool trains_on_val = find_method(complete.at("wsol_method")).trains_on_truth;
  if (trains_on_val) inputs.train_lists = inputs.train_images = std::nullopt;
  if (trains_on_val || complete.at("num_val_sample_per_class") != "0")
    inputs.val_lists = inputs.val_images = std::nullopt;
  return with_training_prefix(to_settings(inputs));
}

Settings describe_training(const Checkpoint& checkpoint) {
  if (!checkpoint.state) return {};
  const auto& state = *checkpoint.state;
  auto settings = checkpoint.settings;
  std::erase_if(settings, [](const auto& flag) { return !is_hyperparameter(flag.first); });
  // Each seed is best in an epoch of its own.
  const bool is_best = fs::path(checkpoint.file.origin).filename() == run_files::best_checkpoint;
  settings["stage"] = is_best ? "best" : fmt::format("epoch {} step {}", state.epochs_done, state.batches_done);
  return overlay(with_training_prefix(settings), describe_training_inputs(checkpoint.settings, state.inputs));
}

}  // namespace wsol
