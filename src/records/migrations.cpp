// These files hold flags without their roles. The lists below describe those files, so they never change, whatever
// flags come later.
#include "wsol/records/migrations.hpp"

#include <algorithm>

#include "wsol/core/text.hpp"
#include "wsol/records/layout.hpp"

namespace wsol::migrations {
namespace {

constexpr std::string_view unrecorded_flags =
    "data_root metadata_root mask_root shard_root stage_root log_root experiment_name name save_scoremaps storage "
    "images_per_shard workers device timeout checkpoint_every_steps checkpoint_every_minutes tensorboard "
    "bootstrap_resamples fixed_threshold halving_factor init_from pretrained_path mask_foreground mask_ignore "
    "stage ranks train_lists train_images val_lists val_images class_count initial_weights";
constexpr std::string_view data_flags = "dataset_name proxy_training_set num_val_sample_per_class";
constexpr std::string_view scoring_flags =
    "cam_curve_interval box_v2_metric multi_contour_eval multi_iou_eval iou_threshold_list extractor extractor_layer "
    "eval_size eval_checkpoint_type";
/// The files hold the flags of all these. Each starts with its method's name.
constexpr std::string_view methods_with_flags = "has acol spg adl cutmix sat trilite bas";

/// The oldest files lack these flags, and were made as these values say.
const Settings later_flags{{"batch_size_per_rank", "0"}, {"eval_size", "0"},
                           {"extractor", "native"},      {"extractor_layer", ""},
                           {"freeze_backbone", "FALSE"}, {"lr_bias_ratio", "1"},
                           {"lr_decay_epochs", ""},      {"lr_scaling", "none"},
                           {"lr_schedule", "step"},      {"norm_group_size", "0"},
                           {"optimizer", "sgd"},         {"stochastic_depth", "0"},
                           {"warmup_epochs", "0"},       {"weight_decay_exemption", "none"}};

bool is_among(const std::string& word, std::string_view words) {
  return std::ranges::count(split_words(words), word) > 0;
}

RecordedFlags with_roles(Settings settings) {
  const auto method = settings["wsol_method"];
  RecordedFlags flags;
  for (const auto& [name, value] : overlay(settings, later_flags)) {
    const auto first_word = name.substr(0, name.find('_'));
    if (is_among(name, unrecorded_flags) || (is_among(first_word, methods_with_flags) && first_word != method))
      continue;
    auto& flag = flags[name] = {value};
    if (is_among(name, data_flags)) flag.role = FlagRole::data;
    if (is_among(name, scoring_flags)) flag.role = FlagRole::scoring;
    flag.is_default = later_flags.contains(name) && later_flags.at(name) == value;
  }
  return flags;
}

/// From a run's flags and the digests of its inputs.
Provenance of_training(Settings settings, const std::string& origin) {
  const auto digest = [&](const char* name) {
    return settings.contains(name) ? parse_hexadecimal(settings.at(name), origin) : Fingerprint();
  };
  Provenance provenance{.flags = with_roles(settings)};
  const bool trains_on_val = settings["wsol_method"] == "fsl";
  const bool draws_val = trains_on_val || parse_number(settings["num_val_sample_per_class"]) > 0;
  Settings mask_rule{{"mask_foreground", settings["mask_foreground"]}, {"mask_ignore", settings["mask_ignore"]}};
  std::erase_if(mask_rule, [](const auto& flag) { return flag.second.empty(); });
  provenance.trained_on = {trains_on_val ? "val" : "train", digest("train_lists"), digest("train_images"),
                           trains_on_val ? mask_rule : Settings(), trains_on_val};
  provenance.chosen_on = {"val", digest("val_lists"), digest("val_images"), mask_rule, draws_val};
  provenance.class_count = digest("class_count");
  provenance.starting_weights = {settings["init_from"], digest("initial_weights")};
  if (settings["init_from"].empty()) {
    provenance.starting_weights.name =
        settings["pretrained"] == "FALSE" ? StartingWeights::seeded : settings["pretrained_path"];
  }
  if (settings.contains("ranks")) provenance.course["ranks"] = settings["ranks"];
  return provenance;
}

int whole_number(const std::string& text) {
  return static_cast<int>(std::clamp(parse_number(text).value_or(0), 0.0, 1e9));
}

/// Which epochs a best checkpoint was the best of is not known, so it counts as that of the whole run.
Stage at_the_end(const Provenance& provenance, bool is_best) {
  const int epochs = whole_number(provenance.flag("epochs"));
  return {epochs, 0, epochs, is_best};
}

}  // namespace

Provenance of_checkpoint(const Settings& metadata, const Settings& settings, std::optional<Stage> position,
                         const std::string& origin) {
  if (!position) return {.flags = with_roles(settings)};
  Settings digests;
  constexpr std::size_t digits = 16;
  if (metadata.contains("inputs")) {
    digests = parse_settings(metadata.at("inputs"), origin);
  } else if (const auto lists = metadata.find("data_fingerprint");
             lists != metadata.end() && lists->second.size() == 2 * digits) {
    digests = {{"train_lists", lists->second.substr(0, digits)}, {"val_lists", lists->second.substr(digits)}};
  }
  auto provenance = of_training(overlay(digests, settings), origin);
  const bool is_best = fs::path(origin).filename() == RunLayout().best_checkpoint;
  provenance.stage = at_the_end(provenance, is_best);
  if (!is_best) provenance.stage = {position->epochs_done, position->batches_done, provenance.stage->epochs};
  return provenance;
}

Provenance of_result(const Settings& settings, const Settings& source, const std::string& origin) {
  constexpr std::string_view prefix = "training.";
  const bool is_of_a_run = settings.contains("epochs");
  Settings training;
  for (const auto& [name, value] : settings) {
    if (name.starts_with(prefix)) {
      training[name.substr(prefix.size())] = value;
    } else if (is_of_a_run) {
      training.emplace(name, value);
    }
  }
  if (!training.contains("epochs")) return {};
  auto provenance = of_training(training, origin);
  provenance.stage = at_the_end(provenance, training[is_of_a_run ? "eval_checkpoint_type" : "stage"] == "best");
  if (const auto words = split_words(training["stage"]); words.size() == 4) {  // "epoch 3 step 20"
    provenance.stage = {whole_number(words[1]), whole_number(words[3]), provenance.stage->epochs};
  }
  if (source.contains("checkpoint_checksum")) {
    provenance.weights = parse_hexadecimal(source.at("checkpoint_checksum"), origin);
  }
  return provenance;
}

Provenance of_trial(const Settings& fields, const Settings& settings, const std::string& origin) {
  return of_training(overlay(fields, settings), origin);
}

}  // namespace wsol::migrations
