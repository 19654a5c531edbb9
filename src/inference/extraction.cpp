#include <ATen/ATen.h>
#include <fmt/ranges.h>

#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/inference/extractors.hpp"
#include "wsol/methods/losses.hpp"

namespace wsol {

using ExtractorDeclaration = ExtractorInfo();
ExtractorDeclaration gradcam_extractor, gradcam_plus_plus_extractor, xgradcam_extractor, layercam_extractor,
    hirescam_extractor, scorecam_extractor, bagcams_extractor, rollout_extractor, grad_rollout_extractor,
    affinity_extractor;

namespace {

ExtractorInfo native_extractor() {
  return {
      .name = "native",
      .extract = [](const Method& method, const Inputs& inputs, const std::string&) { return method.predict(inputs); },
      .needs_logits = false,
      .default_layer_from_end = -1};
}

const ExtractorInfo& find_extractor(const std::string& name) {
  const auto found = std::ranges::find(extractors(), name, &ExtractorInfo::name);
  if (found == extractors().end()) throw InputError("there is no extractor named {}", name);
  return *found;
}

bool works_with(const ExtractorInfo& extractor, const ModelConfig& network) {
  if (find_method(network.wsol_method).file) return extractor.name == Extraction().extractor;
  const bool classifies = !find_method(network.wsol_method).trains_on_truth;
  return find_architecture(network.architecture).has(extractor.needs) && (classifies || !extractor.needs_logits);
}

}  // namespace

std::vector<ExtractorInfo>& extractors() {
  static std::vector all{native_extractor(),       gradcam_extractor(),  gradcam_plus_plus_extractor(),
                         xgradcam_extractor(),     layercam_extractor(), hirescam_extractor(),
                         scorecam_extractor(),     bagcams_extractor(),  rollout_extractor(),
                         grad_rollout_extractor(), affinity_extractor()};
  return all;
}

void Extraction::add_flags(Flags& flags) {
  std::vector<std::string> names;
  for (const auto& known : extractors()) names.push_back(known.name);
  flags.section("Maps", FlagRole::scoring);
  flags.add("extractor", &extractor, "how maps are taken from the network; native is the method's own way")
      .choices(names);
  flags.add("extractor_layer", &layer, "the layer that it reads, such as layer3")
      .default_text("the last; for bagcams the one before");
  flags.add("eval_size", &eval_size, "the side of the network's input on val and test")
      .range(0, 2048)
      .default_text("crop_size");
}

void Extraction::check(const ModelConfig& network) const {
  const auto& chosen = find_extractor(extractor);
  const auto& backbone = find_architecture(network.architecture);
  if (!works_with(chosen, network) && find_method(network.wsol_method).file) {
    throw InputError("--extractor {} cannot look inside a method file's network; have its forward return those maps",
                     extractor);
  }
  if (!works_with(chosen, network)) {
    std::vector<std::string> suitable;
    for (const auto& known : extractors()) {
      if (works_with(known, network)) suitable.push_back(known.name);
    }
    const auto reason = backbone.has(chosen.needs) ? "a method that classifies"
                                                   : fmt::format("a backbone with {} ({})", chosen.needs,
                                                                 fmt::join(architecture_names(chosen.needs), ", "));
    throw InputError("--extractor {} needs {}. {} {} works with: {}", extractor, reason, network.architecture,
                     network.wsol_method, fmt::join(suitable, ", "));
  }
  if (!layer.empty() && chosen.default_layer_from_end < 0)
    throw InputError("--extractor {} takes no --extractor_layer", extractor);
  if (!layer.empty() && std::ranges::count(backbone.layers, layer) == 0) {
    throw InputError("{} has no layer '{}'; it has: {}", backbone.name, layer, fmt::join(backbone.layers, ", "));
  }
  constexpr int least_side = 64;
  if (eval_size > 0 && eval_size < least_side)
    throw InputError("--eval_size is {}; the least is {}", eval_size, least_side);
  check_input_side(network.architecture, "eval_size", eval_size);
}

bool Extraction::needs_logits() const { return find_extractor(extractor).needs_logits; }

std::string Extraction::layer_in(const ModelConfig& network) const {
  const int from_end = find_extractor(extractor).default_layer_from_end;
  if (!layer.empty() || from_end < 0) return layer;
  return find_architecture(network.architecture).layers.rbegin()[from_end];
}

Settings Extraction::description(const ModelConfig& network) const {
  Settings flags;
  if (extractor != Extraction().extractor) flags["extractor"] = extractor;
  if (auto name = layer_in(network); !name.empty()) flags["extractor_layer"] = std::move(name);
  if (side(network) != network.crop_size) flags["eval_size"] = fmt::to_string(eval_size);
  return flags;
}

Extraction extraction_from(const Settings& settings) {
  Extraction extraction;
  Flags flags;
  extraction.add_flags(flags);
  flags.apply_known(settings);
  return extraction;
}

Prediction extract(const Extraction& extraction, const ModelConfig& network, const Method& method,
                   const Inputs& inputs) {
  const at::NoGradGuard no_gradients;
  const auto& extractor = find_extractor(extraction.extractor);
  const auto layer = extraction.layer_in(network);
  if (extractor.name == "native") return extractor.extract(method, inputs, layer);

  // The others keep activations or attention, and so take a few images at a time.
  const std::int64_t most_images = inputs.images.is_cpu() ? 4 : 16;
  std::vector<at::Tensor> logits;
  std::vector<at::Tensor> maps;
  for (std::int64_t first = 0; first < inputs.images.size(0); first += most_images) {
    const auto part = [&](const at::Tensor& rows) { return rows.slice(0, first, first + most_images); };
    const auto prediction = extractor.extract(method, {part(inputs.images), part(inputs.labels)}, layer);
    if (prediction.logits.defined()) logits.push_back(prediction.logits.detach());
    maps.push_back(prediction.maps.detach());
  }
  Prediction whole{logits.empty() ? at::Tensor() : at::cat(logits), at::cat(maps)};
  if (extraction.reads_only_trunk())
    whole.maps_for = [maps = whole.maps](const at::Tensor& /*labels*/) { return maps; };
  return whole;
}

at::Tensor label_logits(const at::Tensor& logits, const at::Tensor& labels) {
  return logits.gather(1, labels.unsqueeze(1));
}

at::Tensor positive_evidence(const at::Tensor& by_channel, const at::Tensor& images) {
  return upsample(by_channel.sum(1, true).relu(), images);
}

}  // namespace wsol
