#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/fetch/hub.hpp"
#include "wsol/lists/benchmark.hpp"
#include "wsol/train/inputs.hpp"
#include "wsol/train/model_source.hpp"

namespace wsol {
namespace {

constexpr const char* checksum_key = "checkpoint_checksum";

/// From those of `settings` that describe a network.
ModelConfig model_config_from(const Settings& settings) {
  ModelConfig config;
  Flags flags;
  config.add_flags(flags);
  for (const auto& [name, value] : flags.values()) {
    if (settings.contains(name)) flags.apply({{name, settings.at(name)}});
  }
  return config;
}

void check_classes(const Checkpoint& checkpoint, const Split& split) {
  if (const auto difference = class_difference(checkpoint, split.dataset(), split.class_count(), split.class_names())) {
    throw InputError(
        "{}. Use the lists that it was trained on; if classes were only renamed, and keep their labels, put the "
        "earlier names in the dataset's class_names.txt",
        *difference);
  }
  const bool has_fixed_labels = find_benchmark(split.dataset()) != nullptr;
  if (!has_fixed_labels && (checkpoint.class_names.empty() || split.class_names().empty())) {
    log::warn("{} has no class names, so a change of labels since training would go unnoticed",
              checkpoint.class_names.empty() ? checkpoint.file.origin : split.dataset());
  }
}

}  // namespace

Safetensors read_pretrained(const std::string& source, const Communicator& group) {
  const auto patient = group.with_timeout(0);  // A download takes as long as it takes.
  fs::path path;
  patient.on_root([&] { path = find_weights(source); });
  auto file = read_safetensors(path, patient);
  // torchvision's networks have nothing to configure, and so need nothing more from the hub.
  const auto shows_configurable_network = [](const auto& tensor) {
    return tensor.first.ends_with("cls_token") || tensor.first.find("embedder.") != std::string::npos;
  };
  if (std::ranges::none_of(file.tensors, shows_configurable_network)) return file;
  for (const char* name : {"config.json", "preprocessor_config.json"}) {
    std::string text;
    patient.on_root([&] {
      if (const auto companion = find_weights_companion(source, name)) text = read_text(*companion, max_json_bytes);
    });
    text = patient.broadcast(std::move(text));
    if (!text.empty()) file.metadata[name] = std::move(text);
  }
  return file;
}

ModelConfig model_config_of(const Checkpoint& checkpoint) {
  for (const char* needed : {"architecture", "wsol_method", "large_feature_map"}) {
    if (!checkpoint.settings.contains(needed))
      throw InputError("{} does not state its {}", checkpoint.file.origin, needed);
  }
  return model_config_from(checkpoint.settings);
}

std::unique_ptr<MapSource> checkpoint_source(Checkpoint checkpoint, InferenceOptions options) {
  const auto config = model_config_of(checkpoint);
  if (!options.extraction) options.extraction = extraction_from(checkpoint.settings);
  options.extraction->check(config);
  const Settings description{{"checkpoint", fs::absolute(checkpoint.file.origin)},
                             {checksum_key, fmt::format("{:016x}", weights_fingerprint(checkpoint.file))}};
  auto make_model = [=, stored = std::move(checkpoint)](const Split& split) {
    if (!find_method(config.wsol_method).trains_on_truth) check_classes(stored, split);
    const auto trained_on = stored.settings.find("dataset_name");
    if (trained_on != stored.settings.end() && trained_on->second != split.dataset()) {
      log::warn("{} was trained on {}, not on {}", stored.file.origin, trained_on->second, split.dataset());
    }
    auto model = std::make_shared<Model>(config, classes_of(split), 0, torch_device(options.device));
    load_weights(model->weights, stored.file, "", {momentum_prefix});
    return model;
  };
  return model_source(std::move(make_model), config.crop_size, options,
                      overlay(options.extraction->description(config), description));
}

std::unique_ptr<MapSource> pretrained_source(ModelConfig config, const std::string& weights, const std::string& dataset,
                                             const InferenceOptions& options, const Communicator& group) {
  const auto extraction = options.extraction.value_or(Extraction());
  config.check();
  extraction.check(config);
  auto model = std::make_shared<Model>(config, Classes{1000, dataset == "ILSVRC"}, 0, torch_device(options.device));
  for (const auto& weight : model->weights) {
    if (!weight.pretrained_name.empty()) continue;
    throw InputError(
        "pretrained weights do not cover {} in {} {} for {}, so its maps would be random. Only the ImageNet "
        "classifiers of ResNets, ViT and DeiT are pretrained; train, then evaluate the --checkpoint",
        weight.name, config.architecture, config.wsol_method, dataset);
  }
  load_pretrained(model->weights, read_pretrained(weights, group));

  Flags flags;
  config.add_flags(flags);
  const auto location = fs::exists(weights) ? fs::absolute(weights).string() : weights;
  return model_source([model = std::move(model)](const Split&) mutable { return model; }, config.crop_size, options,
                      overlay({{"pretrained", "TRUE"}, {"pretrained_path", location}},
                              overlay(extraction.description(config), flags.values())));
}

std::unique_ptr<MapSource> reopen_model_source(const Settings& description, const std::string& dataset) {
  InferenceOptions options{.extraction = extraction_from(description)};
  if (description.contains("normalize"))
    options.normalization = parse_normalization(description.at("normalize")).value();
  if (description.contains("ivr_percentile"))
    options.ivr_percentile = parse_number(description.at("ivr_percentile")).value();
  if (description.contains("checkpoint")) {
    const auto& path = description.at("checkpoint");
    auto source = checkpoint_source(as_checkpoint(read_safetensors(path, {})), options);
    if (description.contains(checksum_key) && source->description().at(checksum_key) != description.at(checksum_key)) {
      throw InputError("{} no longer holds the weights that were scored", path);
    }
    return source;
  }
  return pretrained_source(model_config_from(description), description.at("pretrained_path"), dataset, options, {});
}

}  // namespace wsol
