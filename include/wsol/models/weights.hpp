#pragma once

#include <ATen/core/Tensor.h>

#include <string>
#include <vector>

#include "wsol/models/safetensors.hpp"

namespace wsol {

/// How training treats a tensor: at the base rate, at the classifier's rate, or as a buffer: a statistic or a frozen
/// weight, which has no gradient.
enum class Role { features, classifier, buffer };

struct Weight {
  std::string name;             ///< As in the reference's checkpoints.
  std::string pretrained_name;  ///< As in torchvision's network; empty for a new layer.
  Role role;
  at::Tensor value;
};

/// Every tensor of a network, in the order of use. Layers hold the same tensors, so these are changed only in place.
using Weights = std::vector<Weight>;

/// Adds the tensors to `file`, under `prefix` + name.
void store_weights(const Weights& weights, Safetensors& file, const std::string& prefix = "");

/// Sets every tensor from `prefix` + name. Tensors that are missing, of the wrong shape, not finite, or under the
/// prefix and left over are an InputError that lists them. Names that go on with one of `ignored` are not left over.
void load_weights(const Weights& weights, const Safetensors& file, const std::string& prefix = "",
                  const std::vector<std::string>& ignored = {});

/// Sets the tensors that have a pretrained name from torchvision's, timm's or Transformers' weights, as strictly.
/// A transformer also takes the preprocessing and epsilon of the files `config.json` and `preprocessor_config.json`,
/// whose text the metadata may hold under those names.
void load_pretrained(const Weights& weights, const Safetensors& file);

}  // namespace wsol
