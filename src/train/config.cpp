#include "wsol/train/config.hpp"

#include <algorithm>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/text.hpp"
#include "wsol/fetch/hub.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/metrics/experiment.hpp"

namespace wsol {

const std::map<std::string, std::string_view>& preset_files();

namespace {

/// What presets.ini says for a run. A section applies if all its words are among the three. Of two that give a flag,
/// one that names the method wins, and then the one with more words.
Settings presets_for(const std::string& dataset, const std::string& architecture, const std::string& method) {
  static const auto all = parse_settings(preset_files().at("presets.ini"), "presets.ini");
  const auto is_present = [&](const std::string& word) {
    return word == dataset || word == architecture || word == method;
  };
  Settings chosen;
  std::map<std::string, std::pair<bool, std::size_t>> precedence;
  for (const auto& [key, value] : all) {
    const auto dot = key.find('.');
    const auto flag = key.substr(dot + 1);
    const auto words = split_words(key.substr(0, dot));
    const std::pair own_precedence(std::ranges::count(words, method) > 0, words.size());
    if (!std::ranges::all_of(words, is_present) || own_precedence < precedence[flag]) continue;
    precedence[flag] = own_precedence;
    chosen[flag] = value;
  }
  return chosen;
}

/// Whether the preset's rate was tuned for this case: by the benchmark for cam, or by a method's authors.
bool has_tuned_rate(const std::string& dataset, const ModelConfig& model) {
  if (model.wsol_method == "cam") return presets_for(dataset, model.architecture, "cam").contains("lr");
  const auto tuned_for = split_words(presets_for(dataset, "", model.wsol_method)["tuned_for"]);
  return std::ranges::count(tuned_for, model.architecture) > 0;
}

void check(const TrainConfig& config) {
  check_display_name("--name", config.run.name);
  config.eval.check();
  config.model.check();
  config.extraction.check(config.model);
  if (config.optimiser.name == "adamw" && config.optimiser.momentum == 1)
    throw InputError("AdamW needs a --momentum below 1");
  if (config.model.crop_size > config.resize_size) {
    throw InputError("--crop_size {} is larger than --resize_size {}", config.model.crop_size, config.resize_size);
  }
  const fs::path name = config.run.experiment_name;
  if (name.is_absolute() || std::ranges::count(name, "..") > 0 || name.lexically_normal() == ".") {
    throw InputError("--experiment_name '{}' is not a folder under --log_root", name);
  }
  if (config.pretrained && config.pretrained_path.empty()) {
    throw InputError("{} has no published weights; give --pretrained_path or --pretrained FALSE",
                     config.model.architecture);
  }
  if (!config.sync_bn && config.norm_group_size > 0) {
    throw InputError(
        "--norm_group_size and --sync_bn FALSE both say which samples share statistics; give only the first");
  }
  if (config.proxy_training_set && find_method(config.model.wsol_method).trains_on_truth) {
    throw InputError("{} trains on val, so --proxy_training_set does not apply", config.model.wsol_method);
  }
}

}  // namespace

TrainConfig resolve_config(const Settings& given) {
  TrainConfig config;
  Flags flags;
  config.add_flags(flags);
  flags.apply(given);
  const auto dataset = canonical_dataset_name(config.data);
  const auto& method = config.model.wsol_method;
  if (const auto of_method = presets_for("", "", method);
      of_method.contains("architecture") && !given.contains("architecture")) {
    config.model.architecture = of_method.at("architecture");
  }
  auto presets = presets_for(dataset, config.model.architecture, method);
  presets.erase("tuned_for");
  if (given.contains("lr_decay_frequency")) presets.erase("lr_decay_epochs");
  if (!config.pretrained_path.empty()) presets["pretrained"] = "TRUE";
  const bool is_fitted = find_method(method).is_fitted;
  if (is_fitted) presets["resize_size"] = fmt::to_string(config.model.crop_size);  // It sees whole images.
  config.is_untuned = !is_fitted && !given.contains("lr") && !has_tuned_rate(dataset, config.model);
  if (presets.contains("batch_size")) config.preset_batch_size = std::stoi(presets.at("batch_size"));
  flags.apply(overlay(given, presets));

  if (find_method(method).file && (config.pretrained || !config.pretrained_path.empty())) {
    throw InputError("a method file loads its own pretrained weights; leave out --pretrained and --pretrained_path");
  }
  config.data.dataset_name = dataset;
  config.eval.seed = config.seed;
  if (config.run.experiment_name.empty())
    config.run.experiment_name = fmt::format("{}_{}_{}", dataset, config.model.architecture, method);
  if (!config.init_from.empty()) {
    config.init_from = (fs::absolute(config.init_from) / "").parent_path();  // With or without a final slash.
    config.pretrained = false;
    config.pretrained_path.clear();
  }
  if (config.pretrained && config.pretrained_path.empty()) {
    config.pretrained_path = default_weights_repository(config.model.architecture);
  }
  // Absolute, so that config.ini repeats the run from any folder.
  if (fs::exists(config.pretrained_path) || config.pretrained_path.ends_with(".safetensors")) {
    config.pretrained_path = fs::absolute(config.pretrained_path);
  }
  for (auto* root : {&config.data.data_root, &config.data.metadata_root, &config.data.mask_root,
                     &config.data.shard_root, &config.run.log_root}) {
    if (!root->empty()) *root = fs::absolute(*root);
  }
  check(config);
  return config;
}

}  // namespace wsol
