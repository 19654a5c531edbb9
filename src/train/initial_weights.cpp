#include "wsol/train/initial_weights.hpp"

#include <ATen/ATen.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "wsol/core/cache.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/methods/method.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/models/published.hpp"
#include "wsol/records/layout.hpp"
#include "wsol/train/localizer.hpp"
#include "wsol/train/method_identity.hpp"
#include "wsol/train/training_data.hpp"

namespace wsol {
namespace {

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
  const auto& trunk_name = target.pretrained_name.empty() ? target.name : target.pretrained_name;
  const auto found = std::ranges::find_if(source, [&](const Weight& weight) {
    const bool is_of_trunk = !weight.pretrained_name.empty();
    const bool is_same = is_of_trunk ? weight.pretrained_name == trunk_name : keeps_head && weight.name == target.name;
    return is_same && weight.value.sizes() == target.value.sizes();
  });
  return found == source.end() ? nullptr : &*found;
}

void load_starting_checkpoint(const Model& model, const Checkpoint& checkpoint, const Split& train) {
  const auto& origin = checkpoint.file.origin;
  const auto network = model_config_of(checkpoint);
  if (network.architecture != model.config.architecture) {
    throw InputError("--architecture is {}, but {} holds {}", model.config.architecture, origin, network.architecture);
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
  if (new_tensors.size() == model.weights.size()) {
    throw InputError("no tensor of {} has the name and shape of one of {}, so --init_from would keep nothing", origin,
                     model.config.wsol_method);
  }
  if (new_tensors.empty()) {
    log::info("Starting from {}, head included", origin);
  } else if (misfit) {
    log::warn("keeping only the trunk of {}, with a new head for other classes: {}", origin, *misfit);
  } else {
    log::warn("keeping the trunk of {}, which is of {}; {} also has these, which are new: {}", origin,
              network.wsol_method, model.config.wsol_method, fmt::join(new_tensors, ", "));
  }
}

struct PublishedWeights {
  Safetensors file;
  StartingWeights identity;
};

/// `expected` is known for a local file. A repository is read once in a job, as the run's record will say. Collective.
std::shared_ptr<const PublishedWeights> published_weights(const std::string& source, Fingerprint expected, Cache& cache,
                                                          const Communicator& group) {
  const auto key = fmt::format("weights {} {}", expected.value_or(0), source);
  auto weights = cache.find<PublishedWeights>(key);
  if (!group.any(!weights)) return weights;
  const auto file = read_published_weights(source, group);
  weights = std::make_shared<PublishedWeights>(PublishedWeights{file, as_starting_weights(source, file)});
  std::int64_t bytes = 0;
  for (const auto& [name, tensor] : file.tensors) bytes += std::ssize(tensor.bytes);
  cache.keep(key, weights, bytes);
  return weights;
}

void inherit(Checkpoint start, const DataOptions& data, Provenance& provenance, const Communicator& group) {
  if (!start.provenance.trained_on.contents.is_known()) confirm_training_data(start, data, "test", group);
  provenance.trained_on.contents.add(start.provenance.trained_on.contents);
  provenance.chosen_on.contents.add(start.provenance.chosen_on.contents);
}

/// The settings of the run that these flags resume, found by its --init_from. Empty if there is none.
Settings settings_of_run_from(const Settings& given) {
  RunOptions options;
  Flags flags;
  options.add_flags(flags);
  flags.apply_known(given);
  std::vector folders{options.folder()};
  if (std::error_code absent; options.experiment_name.empty()) {
    folders.assign(fs::directory_iterator(options.log_root, absent), {});
  }
  const auto source = resolve_path(given.at("init_from"));
  for (const auto& folder : folders) {
    if (!RunLayout{folder}.is_run()) continue;
    auto settings = read_settings(RunLayout{folder}.config);
    const bool is_named_so = !options.experiment_name.empty() ||
                             folder.filename() == fmt::format("{}_{}_{}", settings["dataset_name"],
                                                              settings["architecture"], settings["wsol_method"]);
    if (is_named_so && !settings["init_from"].empty() && resolve_path(settings["init_from"]) == source) return settings;
  }
  return {};
}

}  // namespace

Settings with_network_of_init_from(const Settings& given, const Communicator& group) {
  if (!given.contains("init_from") || given.at("init_from").empty()) return given;
  Settings network;
  group.on_root([&] {
    const fs::path source = given.at("init_from");
    network = fs::exists(source) ? open_checkpoint("--init_from", source, {}).settings : settings_of_run_from(given);
    require_method_of({.settings = network, .file = {source}});
    std::erase_if(network, [](const auto& flag) {
      return flag.first != "architecture" && flag.first != "wsol_method" && flag.first != "large_feature_map";
    });
  });
  return overlay(given, parse_settings(group.broadcast(format_settings(network)), "--init_from"));
}

void load_initial_weights(const Model& model, const TrainConfig& config, const Split& train, Provenance& provenance,
                          Cache& cache, const Communicator& group) {
  if (!config.init_from.empty()) {
    const auto checkpoint = open_checkpoint("--init_from", config.init_from, group);
    load_starting_checkpoint(model, checkpoint, train);
    inherit(checkpoint, config.data, provenance, group);
  } else if (config.pretrained) {
    auto [weights, identity] =
        *published_weights(config.pretrained_path, provenance.starting_weights.content, cache, group);
    provenance.starting_weights = identity;
    if (weights.metadata.contains("class_count")) {
      log::warn("--pretrained_path takes only the pretrained layers of {}; --init_from keeps a checkpoint's head too",
                weights.origin);
      inherit(as_checkpoint(weights), config.data, provenance, group);
      std::erase_if(weights.tensors, [](const auto& tensor) { return tensor.first.starts_with(momentum_prefix); });
    }
    load_pretrained(model.weights, weights);
  }
}

}  // namespace wsol
