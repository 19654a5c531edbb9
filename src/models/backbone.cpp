#include "wsol/models/backbone.hpp"

#include <algorithm>

#include "wsol/core/error.hpp"
#include "wsol/models/inspection.hpp"
#include "wsol/models/transformer.hpp"

namespace wsol {

#define WSOL_ARCHITECTURE(factory, ...) Backbone factory(const Scope& root, const BackboneOptions& options);
#include "wsol/models/architectures.def"
#undef WSOL_ARCHITECTURE

Backbone make_backbone(const std::string& architecture, const Scope& root, const BackboneOptions& options) {
  static const std::map<std::string, Backbone (*)(const Scope&, const BackboneOptions&)> factories{
#define WSOL_ARCHITECTURE(factory, name, ...) {name, factory},
#include "wsol/models/architectures.def"
#undef WSOL_ARCHITECTURE
  };
  return factories.at(architecture)(root, options);
}

void Backbone::append(Layer layer) { stages_.push_back({std::move(layer)}); }

void Backbone::mark(Tap tap, std::int64_t channels) {
  stages_.push_back({nullptr, tap});
  channels_[tap] = channels;
}

void Backbone::mark(std::string name, std::int64_t channels) {
  named_channels_[name] = channels;
  stages_.push_back({.name = std::move(name)});
}

void Backbone::set_transformer(std::shared_ptr<const Transformer> transformer) {
  transformer_ = std::move(transformer);
  mark(Tap::features, transformer_->shape().width);
}

void Backbone::insert(Tap tap, Layer layer) {
  const auto place = std::ranges::find_if(stages_, [&](const Stage& stage) { return stage.tap == tap; });
  if (place == stages_.end()) throw Error("this backbone has no such tap with this attachment");
  stages_.insert(place, {std::move(layer)});
}

std::map<Tap, at::Tensor> Backbone::taps(const at::Tensor& images, const Pass& pass) const {
  if (transformer_) return {{Tap::features, features(images, pass)}};
  std::map<Tap, at::Tensor> values;
  auto value = images;
  for (const auto& stage : stages_) {
    value = stage(value, pass);
    if (stage.tap >= Tap::side_1) values[*stage.tap] = value;
  }
  return values;
}

at::Tensor Backbone::run(const std::string& after, const std::string& until, const at::Tensor& input,
                         const Pass& pass) const {
  const auto end_of = [&](const std::string& name) {
    const auto found = std::ranges::find(stages_, name, &Stage::name);
    if (found == stages_.end()) throw Error("this backbone has no layer named {}", name);
    return found + 1;
  };
  auto value = input;
  for (const auto& stage :
       std::span(after.empty() ? stages_.begin() : end_of(after), until.empty() ? stages_.end() : end_of(until))) {
    value = stage(value, pass);
  }
  return value;
}

Representation Backbone::represent(const at::Tensor& images, const Pass& pass) const {
  if (!transformer_) {
    const auto features = run("", "", images, pass);
    return {features, features};
  }
  const auto tokens = transformer_->final_norm(transformer_->run_blocks(transformer_->embed(images), pass));
  return {run("", "", tokens.patches(), pass), tokens.values.select(1, 0).unsqueeze(2).unsqueeze(3)};
}

at::Tensor Backbone::classified(const at::Tensor& images, const Pass& pass) const {
  if (!transformer_) return features(images, pass);
  return transformer_->final_class_token(transformer_->embed(images), pass).unsqueeze(2).unsqueeze(3);
}

at::Tensor Backbone::Stage::operator()(const at::Tensor& input, const Pass& pass) const {
  if (layer) return layer(input, pass);
  return name.empty() ? input : inspect_layer(name, input);
}

}  // namespace wsol
