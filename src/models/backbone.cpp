#include "wsol/models/backbone.hpp"

#include <algorithm>

#include "wsol/core/error.hpp"
#include "wsol/models/architectures.hpp"

namespace wsol {

using BackboneFactory = Backbone(const Scope& root, const BackboneOptions& options);
BackboneFactory make_inception_v3, make_resnet50, make_tiny, make_vgg16;

namespace {

const std::map<std::string, BackboneFactory*>& factories() {
  static const std::map<std::string, BackboneFactory*> all{
      {"inception_v3", make_inception_v3}, {"resnet50", make_resnet50}, {"tiny", make_tiny}, {"vgg16", make_vgg16}};
  return all;
}

}  // namespace

std::vector<std::string> architecture_names() {
  std::vector<std::string> names;
  for (const auto& [name, factory] : factories()) names.push_back(name);
  return names;
}

Backbone make_backbone(const std::string& architecture, const Scope& root, const BackboneOptions& options) {
  return factories().at(architecture)(root, options);
}

void Backbone::append(Layer layer) { stages_.push_back({std::move(layer)}); }

void Backbone::mark(Tap tap, std::int64_t channels) {
  stages_.push_back({nullptr, tap});
  channels_[tap] = channels;
}

void Backbone::insert(Tap tap, Layer layer) {
  const auto place =
      std::ranges::find_if(stages_, [&](const Stage& stage) { return !stage.layer && stage.tap == tap; });
  if (place == stages_.end()) throw Error("this backbone has no such tap with this attachment");
  stages_.insert(place, {std::move(layer)});
}

std::map<Tap, at::Tensor> Backbone::taps(const at::Tensor& images, const Pass& pass) const {
  std::map<Tap, at::Tensor> values;
  auto value = images;
  for (const auto& stage : stages_) {
    if (stage.layer) {
      value = stage.layer(value, pass);
    } else if (stage.tap >= Tap::side_1) {
      values[stage.tap] = value;
    }
  }
  return values;
}

}  // namespace wsol
