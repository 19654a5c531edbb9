#include "network.hpp"

#include <ATen/ATen.h>

#include "wsol/inference/extractors.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/train/inputs.hpp"

namespace wsol::prediction {

Network::Network(const Checkpoint& checkpoint, const Device& device)
    : device_(device), extraction_(extraction_from(checkpoint.settings)) {
  const auto config = model_config_of(checkpoint);
  extraction_.check(config);
  model_ = std::make_shared<Model>(config, Classes{checkpoint.class_count, false}, 0, torch_device(device));
  load_weights(model_->weights, checkpoint.file, "", {momentum_prefix});
}

int Network::side() const { return extraction_.side(model_->config); }

bool Network::classifies() const { return !find_method(model_->config.wsol_method).trains_on_truth; }

std::vector<Reading> Network::read(std::span<const std::uint8_t> pixels, std::span<const std::int64_t> labels) const {
  const auto device = torch_device(device_);
  Inputs inputs{normalised_images(pixels, side(), device)};
  const auto count = inputs.images.size(0);
  inputs.labels = labels.empty() ? at::zeros({count}, at::kLong).to(device)
                                 : at::tensor(at::IntArrayRef(labels.data(), labels.size())).to(device);
  if (labels.empty() && classifies()) {
    // A map is taken for a label, so a first pass must find that.
    const at::NoGradGuard no_gradients;
    inputs.labels = model_->method->predict(inputs).logits.argmax(1);
  }
  const auto prediction = extract(extraction_, model_->config, *model_->method, inputs);
  const auto maps = prediction.maps.cpu().to(at::kDouble).contiguous();
  const auto chosen = inputs.labels.cpu();
  const auto probabilities = classifies() ? prediction.logits.cpu().to(at::kDouble).softmax(1) : at::Tensor();

  std::vector<Reading> readings(count);
  for (std::int64_t image = 0; image < count; ++image) {
    auto& reading = readings[image];
    reading.label = chosen[image].item<int>();
    if (classifies()) reading.probability = probabilities[image][reading.label].item<double>();
    reading.height = static_cast<int>(maps.size(2));
    reading.width = static_cast<int>(maps.size(3));
    const auto* values = maps[image].const_data_ptr<double>();
    reading.raw_map.assign(values, values + maps[image].numel());
  }
  return readings;
}

}  // namespace wsol::prediction
