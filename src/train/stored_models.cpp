#include "wsol/core/flags.hpp"
#include "wsol/eval/sources.hpp"
#include "wsol/methods/method.hpp"
#include "wsol/models/published.hpp"
#include "wsol/train/localizer.hpp"
#include "wsol/train/method_identity.hpp"
#include "wsol/train/refinement.hpp"

namespace wsol {
namespace {

/// Options at their defaults, but for those of their flags that are among `settings`.
template <typename Options>
Options options_from(const Settings& settings) {
  Options options;
  Flags flags;
  options.add_flags(flags);
  flags.apply_known(settings);
  return options;
}

}  // namespace

ModelConfig model_config_of(const Checkpoint& checkpoint) {
  for (const char* needed : {"architecture", "wsol_method", "large_feature_map"}) {
    if (!checkpoint.settings.contains(needed))
      throw InputError("{} does not state its {}", checkpoint.file.origin, needed);
  }
  require_method_of(checkpoint);
  return options_from<ModelConfig>(checkpoint.settings);
}

Localizer pretrained_localizer(ModelConfig config, const std::string& weights, const std::string& dataset,
                               LocalizerOptions options, const Communicator& group) {
  config.check();
  options.extraction.check(config);
  auto model = std::make_shared<Model>(config, Classes{1000, dataset == "ILSVRC"}, 0, torch_device(options.device));
  for (const auto& weight : model->weights) {
    if (!weight.pretrained_name.empty()) continue;
    if (config.wsol_method == "cam" && options.extraction.reads_only_trunk()) {
      options.has_random_head = true;
      continue;
    }
    throw InputError(
        "pretrained weights do not cover {} in {} {} for {}, so its maps would be random. Only the ImageNet "
        "classifiers of ResNets, ViT and DeiT are pretrained; train, then evaluate the --checkpoint, or give a "
        "transformer --extractor affinity",
        weight.name, config.architecture, config.wsol_method, dataset);
  }
  const auto published = read_published_weights(weights, group);
  load_pretrained(model->weights, published);

  Flags flags;
  config.add_flags(flags);
  const auto location = fs::exists(weights) ? fs::absolute(weights).string() : weights;
  return {model,
          options,
          overlay({{"pretrained", "TRUE"}, {"pretrained_path", location}}, flags.values_in_use()),
          {.weights = weights_fingerprint(published)}};
}

std::unique_ptr<MapSource> reopen_model_source(const Settings& description, const std::string& dataset) {
  const auto refiner = options_from<RefineOptions>(description).open({}, {});
  if (auto stored = reopen_map_source(description)) return refined_maps(std::move(stored), refiner, 1);
  const LocalizerOptions options{
      .extraction = extraction_from(description),
      .maps = options_from<SourceOptions>(overlay(description, {{"normalize", "minmax"}})).map_options(),
      .refiner = refiner};
  if (!description.contains("checkpoint")) {
    const auto network = options_from<ModelConfig>(description);
    return std::make_unique<ModelMaps>(
        pretrained_localizer(network, description.at("pretrained_path"), dataset, options, {}), 1);
  }
  const auto& path = description.at("checkpoint");
  const Localizer localizer(as_checkpoint(read_safetensors(path, {})), options);
  const auto checksum = description.find("checkpoint_checksum");
  if (checksum != description.end() && checksum->second != hexadecimal(*localizer.provenance().weights)) {
    throw InputError("{} no longer holds the weights that were scored", path);
  }
  return std::make_unique<ModelMaps>(localizer, 1);
}

}  // namespace wsol
