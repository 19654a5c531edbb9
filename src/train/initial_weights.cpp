#include "wsol/train/initial_weights.hpp"

#include <ATen/ATen.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "wsol/core/log.hpp"
#include "wsol/methods/method.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/train/model_source.hpp"
#include "wsol/train/run_folder.hpp"

namespace wsol {
namespace {

Checkpoint read_starting_checkpoint(const fs::path& init_from, const Communicator& group) {
  fs::path file;
  group.on_root([&] {
    file = checkpoint_of(init_from);
    if (fs::is_directory(file)) {
      throw InputError("--init_from {} is not a run folder with a checkpoint; of a sweep, name a folder in winners/",
                       file);
    }
  });
  return as_checkpoint(read_safetensors(file, group));
}

/// Why the checkpoint's head does not suit the split, if it does not.
std::optional<std::string> misfit_of_head(const Checkpoint& checkpoint, const Split& train) {
  if (auto difference = class_difference(checkpoint, train.dataset(), train.class_count(), train.class_names())) {
    return difference;
  }
  const auto trained_on = checkpoint.settings.find("dataset_name");
  const bool names_agree = !checkpoint.class_names.empty() && !train.class_names().empty();
  if (names_agree || trained_on == checkpoint.settings.end() || trained_on->second == train.dataset())
    return std::nullopt;
  return fmt::format("it was trained on {}, and no class names show that {} has the same classes", trained_on->second,
                     train.dataset());
}

/// The tensor of `source` that stands where `target` does, or null. Methods that insert layers name the trunk's
/// differently, so those go by their names in the pretrained network.
const Weight* counterpart(const Weight& target, const Weights& source, bool keeps_head) {
  const auto found = std::ranges::find_if(source, [&](const Weight& weight) {
    const bool is_of_trunk = !weight.pretrained_name.empty();
    const bool is_same =
        is_of_trunk ? weight.pretrained_name == target.pretrained_name : keeps_head && weight.name == target.name;
    return is_same && weight.value.sizes() == target.value.sizes();
  });
  return found == source.end() ? nullptr : &*found;
}

void load_starting_checkpoint(const Model& model, const TrainConfig& config, const Split& train,
                              const Communicator& group) {
  const auto checkpoint = read_starting_checkpoint(config.init_from, group);
  const auto& origin = checkpoint.file.origin;
  if (std::error_code absent;
      group.any(group.is_root() && fs::equivalent(fs::path(origin).parent_path(), config.run.folder(), absent))) {
    throw InputError(
        "--init_from {} is this run's own, which it would replace; choose another --experiment_name, or "
        "extend the run with --resume and a larger --epochs",
        origin);
  }
  const auto network = model_config_of(checkpoint);
  if (network.architecture != config.model.architecture) {
    throw InputError("--architecture is {}, but {} holds {}", config.model.architecture, origin, network.architecture);
  }
  const Model source(network, {static_cast<int>(checkpoint.class_count), false}, 0, at::kFloat);
  load_weights(source.weights, checkpoint.file, "", {momentum_prefix});

  const bool is_class_agnostic = find_method(network.wsol_method).trains_on_truth;
  const auto misfit = is_class_agnostic ? std::nullopt : misfit_of_head(checkpoint, train);
  std::vector<std::string> new_tensors;
  for (const auto& weight : model.weights) {
    if (const auto* kept = counterpart(weight, source.weights, !misfit)) {
      weight.value.detach().copy_(kept->value.detach());
    } else {
      new_tensors.push_back(weight.name);
    }
  }
  if (new_tensors.empty()) {
    log::info("Starting from {}, head included", origin);
  } else if (misfit) {
    log::warn("keeping only the trunk of {}, with a new head for other classes: {}", origin, *misfit);
  } else {
    log::warn("keeping the trunk of {}, which is of {}; {} also has these, which are new: {}", origin,
              network.wsol_method, config.model.wsol_method, fmt::join(new_tensors, ", "));
  }
}

}  // namespace

Settings with_network_of_init_from(const Settings& given, const Communicator& group) {
  const auto source = given.find("init_from");
  // A run that is resumed no longer needs its source.
  if (std::error_code absent;
      source == given.end() || !group.any(group.is_root() && fs::exists(source->second, absent)))
    return given;
  auto network = read_starting_checkpoint(source->second, group).settings;
  std::erase_if(network, [](const auto& flag) {
    return flag.first != "architecture" && flag.first != "wsol_method" && flag.first != "large_feature_map";
  });
  return overlay(given, network);
}

void load_initial_weights(const Model& model, const TrainConfig& config, const Split& train,
                          const Communicator& group) {
  if (!config.init_from.empty()) {
    load_starting_checkpoint(model, config, train, group);
  } else if (config.pretrained) {
    const auto weights = read_pretrained(config.pretrained_path, group);
    load_pretrained(model.weights, weights);
    if (weights.metadata.contains("class_count")) {
      log::warn("--pretrained_path takes only the pretrained layers of {}; --init_from keeps a checkpoint's head too",
                weights.origin);
    }
  }
}

}  // namespace wsol
