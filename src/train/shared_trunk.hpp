#pragma once

#include "wsol/core/cache.hpp"
#include "wsol/methods/method.hpp"

namespace wsol {

bool is_frozen(const Weight& weight);

/// Equal for models whose Method::frozen_features are the same function of the images.
std::uint64_t trunk_digest(const Model& model);

/// Has `model` hold the frozen tensors of `owner`, which has the same trunk_digest, in place of copies.
void share_frozen_weights(const Model& model, const Model& owner);

/// Method::frozen_features for scoring, from the cache if they are there. `pixels` are the bytes of `images`. The cache
/// holds them on the host, so that it takes no memory from training.
at::Tensor cached_features(const Method& method, std::uint64_t trunk, std::span<const std::uint8_t> pixels,
                           const at::Tensor& images, Cache& cache);

}  // namespace wsol
