#include "threshold.hpp"

#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/metrics/unmeasured.hpp"
#include "wsol/records/layout.hpp"
#include "wsol/train/training_data.hpp"

namespace wsol::prediction {
namespace {

/// Whether the result knows the threshold that is best for the box that is predicted.
bool suits_prediction(const Result& val) {
  return val.rule.has_masks || !val.rule.all_contours || val.largest_contour_threshold;
}

Threshold best_in(const Result& val) {
  const auto* box = suits_prediction(val) ? "GT-known Loc of the largest contour" : "GT-known Loc of any contour";
  return {val.largest_contour_threshold.value_or(val.quality_threshold), "val",
          fmt::format("the best for {} on {} val", val.rule.has_masks ? "pIoU" : box, val.dataset),
          suits_prediction(val)};
}

/// A result that has no digest of its weights is known by its run and its stage.
bool is_of_model(const Result& result, const Provenance& model) {
  const auto& scored = result.provenance;
  if (scored.map_flags.contains("refine") || model.map_flags.contains("refine")) return false;
  if (scored.weights) return scored.weights == model.weights;
  return scored.stage && model.stage && scored.stage->name() == model.stage->name() &&
         differences(scored, model).empty();
}

std::optional<Threshold> recorded_threshold(const Checkpoint& checkpoint, const Provenance& model,
                                            const Communicator& group) {
  Threshold threshold{0, "val"};
  group.on_root([&] {
    const auto path = RunLayout{fs::path(checkpoint.file.origin).parent_path()}.val_result;
    if (!fs::exists(path)) return;
    const auto val = read_result(path);
    if (val.split == "val" && measured_localization(val) && is_of_model(val, model)) threshold = best_in(val);
  });
  threshold.origin = group.broadcast(threshold.origin);
  group.broadcast(std::as_writable_bytes(std::span(&*threshold.value, 1)));
  threshold.suits_prediction = group.any(group.is_root() && threshold.suits_prediction);
  return threshold.origin.empty() ? std::nullopt : std::optional(threshold);
}

/// The checkpoint's settings, with the data flags that the user gave in place of its own.
TrainConfig config_for_val(const PredictOptions& options, const Checkpoint& checkpoint) {
  auto data = options.data;
  Flags data_flags;
  data.add_flags(data_flags);
  auto settings = checkpoint.settings;
  for (const auto& [name, value] : data_flags.values()) {
    const bool is_the_runs = data_flags.role_of(name) != FlagRole::execution && settings.contains(name);
    if (options.given.contains(name) && !is_the_runs) settings[name] = value;
  }
  // A root that is gone, as after a copy to another machine, gives way to the default.
  for (const char* root : {"data_root", "metadata_root", "mask_root", "shard_root"}) {
    if (!options.given.contains(root) && !fs::exists(settings[root])) settings.erase(root);
  }
  return resolve_config(settings);
}

/// None if val has no truth.
std::optional<Threshold> score_val(const PredictOptions& options, const Checkpoint& checkpoint,
                                   const Localizer& localizer, const Communicator& group) {
  TrainConfig config;
  group.together([&] { config = config_for_val(options, checkpoint); });
  const auto val = checkpoint.state ? open_training_data(config, group).val
                                    : open_split(config.data, {"val", localizer.side()}, group);
  if (val.truth_kind() == TruthKind::none) return std::nullopt;
  log::info("Scoring {} val, to choose the threshold", config.data.dataset_name);
  config.eval.bootstrap_resamples = 0;
  config.eval.save_scoremaps.clear();
  config.eval.multi_contour_eval = config.eval.multi_iou_eval = false;
  ModelMaps maps(localizer, config.data.worker_threads());
  return best_in(evaluate(val, maps, config.eval, group));
}

}  // namespace

Threshold threshold_without_val(const PredictOptions& options, bool are_calibrated) {
  if (options.threshold) return {options.threshold, "flag", "given by --threshold"};
  if (are_calibrated) return {0.5, "default", "which suits such maps, since there are no true boxes to choose one on"};
  return {std::nullopt, "otsu", "each map's own by Otsu's method, since there are no true boxes to choose one on"};
}

Threshold choose_threshold(const PredictOptions& options, const Checkpoint& checkpoint, const Localizer& localizer,
                           const Communicator& group) {
  const auto& map_flags = localizer.provenance().map_flags;
  const bool are_calibrated = map_flags.contains("refine") ||
                              (map_flags.contains("extractor") ? map_flags.at("extractor") == "affinity"
                                                               : checkpoint.settings.at("wsol_method") == "probe");
  auto without_val = threshold_without_val(options, are_calibrated);
  if (options.threshold) return without_val;
  const auto recorded = recorded_threshold(checkpoint, localizer.provenance(), group);
  if (recorded && recorded->suits_prediction) return *recorded;
  try {
    return score_val(options, checkpoint, localizer, group).value_or(without_val);
  } catch (const InputError& error) {
    if (recorded) {
      log::warn("val cannot be scored for the largest contour, so the run's own threshold is used: {}", error.what());
      return *recorded;
    }
    const bool never_had_truth = !checkpoint.state || checkpoint.state->history.empty() ||
                                 !best_validation(checkpoint.state->history).localization;
    if (are_calibrated || never_had_truth) {
      log::info("val cannot be scored: {}", error.what());
      return without_val;
    }
    throw InputError(
        "{} has no val result beside it, and val cannot be scored; give --threshold, or mend this: "
        "{}",
        checkpoint.file.origin, error.what());
  }
}

}  // namespace wsol::prediction
