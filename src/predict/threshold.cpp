#include "threshold.hpp"

#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/train/run_folder.hpp"
#include "wsol/train/training_data.hpp"

namespace wsol::prediction {
namespace {

Threshold best_in(const Result& val) {
  return {val.quality_threshold, false,
          fmt::format("the best for {} on {} val", val.rule.has_masks ? "pIoU" : "GT-known Loc", val.dataset)};
}

/// Results of release 0.1 name their checkpoint only by its path.
bool is_of_checkpoint(const Result& result, const Checkpoint& checkpoint) {
  const auto& source = result.source;
  if (source.contains("checkpoint_checksum")) {
    return source.at("checkpoint_checksum") == fmt::format("{:016x}", weights_fingerprint(checkpoint.file));
  }
  return source.contains("checkpoint") && changed_hyperparameters(result.settings, checkpoint.settings).empty() &&
         fs::path(source.at("checkpoint")).filename() == fs::path(checkpoint.file.origin).filename();
}

std::optional<Threshold> recorded_threshold(const Checkpoint& checkpoint, const Communicator& group) {
  Threshold threshold;
  group.on_root([&] {
    const auto path = fs::path(checkpoint.file.origin).parent_path() / run_files::val_result;
    if (!fs::exists(path)) return;
    const auto val = read_result(path);
    if (val.split == "val" && is_of_checkpoint(val, checkpoint)) threshold = best_in(val);
  });
  threshold.origin = group.broadcast(threshold.origin);
  group.broadcast(std::as_writable_bytes(std::span(&threshold.value, 1)));
  return threshold.origin.empty() ? std::nullopt : std::optional(threshold);
}

/// The checkpoint's settings, with the data flags that the user gave in place of its own.
TrainConfig config_for_val(const PredictOptions& options, const Checkpoint& checkpoint) {
  auto data = options.data;
  Flags data_flags;
  data.add_flags(data_flags);
  auto settings = checkpoint.settings;
  for (const auto& [name, value] : data_flags.values()) {
    if (options.given.contains(name) && !(is_hyperparameter(name) && settings.contains(name))) settings[name] = value;
  }
  return resolve_config(settings);
}

Threshold score_val(const PredictOptions& options, const Checkpoint& checkpoint, const Device& device,
                    const Communicator& group) {
  TrainConfig config;
  group.together([&] { config = config_for_val(options, checkpoint); });
  log::info("Scoring {} val, to choose the threshold", config.data.dataset_name);
  const auto side = extraction_from(checkpoint.settings).side(config.model);
  const auto val =
      checkpoint.state ? open_training_data(config, group).val : open_split(config.data, {"val", side}, group);
  config.eval.bootstrap_resamples = 0;
  config.eval.save_scoremaps.clear();
  return best_in(
      evaluate(val, *checkpoint_source(checkpoint, {device, config.data.worker_threads()}), config.eval, group));
}

}  // namespace

Threshold choose_threshold(const PredictOptions& options, const Checkpoint& checkpoint, const Device& device,
                           const Communicator& group) {
  if (options.threshold) return {*options.threshold, true, "given by --threshold"};
  if (const auto recorded = recorded_threshold(checkpoint, group)) return *recorded;
  try {
    return score_val(options, checkpoint, device, group);
  } catch (const InputError& error) {
    throw InputError("{} has no val result beside it, and val cannot be scored; give --threshold, or mend this: {}",
                     checkpoint.file.origin, error.what());
  }
}

}  // namespace wsol::prediction
