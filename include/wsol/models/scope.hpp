#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <optional>
#include <string>

#include "wsol/models/weights.hpp"

namespace wsol {

enum class KernelInit { xavier_uniform, he_normal, narrow_normal };

/// The place in a network at which a layer makes its tensors: their name, role and initial values.
struct Scope {
  Weights* weights = nullptr;
  at::TensorOptions options;
  std::uint64_t seed = 0;
  std::string name;
  std::optional<std::string> pretrained_name;
  Role role = Role::features;
  KernelInit kernel_init = KernelInit::xavier_uniform;

  /// The scope of a part, under the same name in the pretrained network if this scope is in it.
  Scope operator/(const std::string& part) const;
  Scope operator/(int index) const { return *this / std::to_string(index); }
  /// The same scope, filled from `source` in the pretrained network.
  Scope pretrained_as(std::string source) const;
  Scope with_role(Role new_role) const;

  /// A convolution's weight. Random values depend only on the seed and the tensor's name.
  at::Tensor kernel(at::IntArrayRef shape) const;
  at::Tensor normal(at::IntArrayRef shape, double deviation) const;
  at::Tensor uniform(at::IntArrayRef shape, double bound) const;
  at::Tensor tensor(const at::Tensor& initial) const;
  at::Tensor constant(std::int64_t size, double value) const;
};

}  // namespace wsol
