#include "wsol/train/config.hpp"

#include <algorithm>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/text.hpp"
#include "wsol/data/hub.hpp"
#include "wsol/methods/registry.hpp"

namespace wsol {

const std::map<std::string, std::string_view>& preset_files();

namespace {

/// The sections of presets.ini that have `word_count` words, all among `words`.
Settings presets_for(const std::vector<std::string>& words, std::size_t word_count) {
  static const auto all = parse_settings(preset_files().at("presets.ini"), "presets.ini");
  Settings chosen;
  for (const auto& [key, value] : all) {
    const auto dot = key.find('.');
    const auto needed = split_words(key.substr(0, dot));
    const auto is_present = [&](const std::string& word) { return std::ranges::count(words, word) > 0; };
    if (needed.size() == word_count && std::ranges::all_of(needed, is_present)) chosen[key.substr(dot + 1)] = value;
  }
  return chosen;
}

void check(const TrainConfig& config) {
  config.eval.check();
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
  const std::vector words{dataset, config.model.architecture, config.model.wsol_method};
  auto presets = overlay(presets_for(words, 2), presets_for(words, 1));
  if (!config.pretrained_path.empty()) presets["pretrained"] = "TRUE";
  config.is_untuned = !given.contains("lr") && (!presets.contains("lr") || config.model.wsol_method != "cam");
  if (presets.contains("batch_size")) config.preset_batch_size = std::stoi(presets.at("batch_size"));
  flags.apply(overlay(given, presets));

  config.data.dataset_name = dataset;
  config.eval.seed = config.seed;
  if (config.run.experiment_name.empty())
    config.run.experiment_name = fmt::format("{}_{}_{}", dataset, words[1], words[2]);
  if (!config.init_from.empty()) {
    config.init_from = (fs::absolute(config.init_from) / "").parent_path();  // With or without a final slash.
    config.pretrained = false;
    config.pretrained_path.clear();
  }
  if (config.pretrained && config.pretrained_path.empty()) {
    config.pretrained_path = default_weights_repository(config.model.architecture);
  }
  // Absolute, so that config.ini repeats the run from any folder.
  if (fs::exists(config.pretrained_path)) config.pretrained_path = fs::absolute(config.pretrained_path);
  for (auto* root : {&config.data.data_root, &config.data.metadata_root, &config.data.mask_root,
                     &config.data.shard_root, &config.run.log_root}) {
    if (!root->empty()) *root = fs::absolute(*root);
  }
  check(config);
  return config;
}

bool is_hyperparameter(const std::string& flag) {
  static const auto placement = [] {
    TrainConfig unused;
    Flags flags;
    unused.data.add_flags(flags);
    unused.run.add_flags(flags);
    return flags.values();
  }();
  if (flag == "dataset_name" || flag == "mask_foreground" || flag == "mask_ignore") return true;
  return flag != "save_scoremaps" && !placement.contains(flag);
}

std::vector<std::string> changed_hyperparameters(const Settings& before, const Settings& now) {
  std::vector<std::string> changes;
  for (const auto& [name, value] : overlay(before, TrainConfig().settings())) {
    const auto current = now.find(name);
    if (current != now.end() && current->second != value && is_hyperparameter(name)) {
      changes.push_back(fmt::format("--{} was '{}' and is now '{}'", name, value, current->second));
    }
  }
  return changes;
}

}  // namespace wsol
