#include "shared_trunk.hpp"

#include <ATen/ATen.h>

#include <algorithm>

#include "wsol/core/checksum.hpp"
#include "wsol/train/checkpoint.hpp"

namespace wsol {

bool is_frozen(const Weight& weight) { return weight.role == Role::buffer && !weight.pretrained_name.empty(); }

std::uint64_t trunk_digest(const Model& model) {
  Weights frozen;
  std::ranges::copy_if(model.weights, std::back_inserter(frozen), is_frozen);
  Safetensors file;
  store_weights(frozen, file);
  const auto& config = model.config;
  return checksum(fmt::format("{} {} {}", config.architecture, config.wsol_method, config.large_feature_map),
                  weights_fingerprint(file));
}

void share_frozen_weights(const Model& model, const Model& owner) {
  for (const auto& weight : model.weights) {
    if (is_frozen(weight)) weight.value.set_data(std::ranges::find(owner.weights, weight.name, &Weight::name)->value);
  }
}

at::Tensor cached_features(const Method& method, std::uint64_t trunk, std::span<const std::uint8_t> pixels,
                           const at::Tensor& images, Cache& cache) {
  // A whole batch at a time, since the rounding of an image's features may depend on the batch's size.
  const auto key = fmt::format("features {} {} {}", trunk, images.size(0), checksum(std::as_bytes(pixels)));
  if (const auto kept = cache.find<at::Tensor>(key)) return kept->to(images.device());
  const at::NoGradGuard no_gradients;
  auto features = method.frozen_features(images, /*is_training=*/false);
  cache.keep(key, std::make_shared<at::Tensor>(features.cpu()), static_cast<std::int64_t>(features.nbytes()));
  return features;
}

}  // namespace wsol
