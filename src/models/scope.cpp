#include "wsol/models/scope.hpp"

#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include <cmath>

#include "wsol/core/random.hpp"

namespace wsol {
namespace {

at::Generator generator_of(const Scope& scope) {
  return at::detail::createCPUGenerator(RandomStream(scope.seed, "initial " + scope.name).bits());
}

at::Tensor add_weight(const Scope& scope, const at::Tensor& initial) {
  const auto layout = initial.dim() == 4 ? at::MemoryFormat::ChannelsLast : at::MemoryFormat::Contiguous;
  auto value = at::empty(initial.sizes(), scope.options, layout).copy_(initial);
  value.set_requires_grad(scope.role != Role::buffer);
  scope.weights->push_back({scope.name, scope.pretrained_name.value_or(""), scope.role, value});
  return value;
}

}  // namespace

Scope Scope::operator/(const std::string& part) const {
  auto inner = *this;
  inner.name = name.empty() ? part : name + "." + part;
  if (pretrained_name) inner.pretrained_name = pretrained_name->empty() ? part : *pretrained_name + "." + part;
  return inner;
}

Scope Scope::pretrained_as(std::string source) const {
  auto same = *this;
  same.pretrained_name = std::move(source);
  return same;
}

Scope Scope::with_role(Role new_role) const {
  auto same = *this;
  same.role = new_role;
  return same;
}

at::Tensor Scope::kernel(at::IntArrayRef shape) const {
  if (kernel_init == KernelInit::narrow_normal) return normal(shape, 0.02);
  const auto fan_out = static_cast<double>(shape[0] * shape[2] * shape[3]);
  const auto fan_in = static_cast<double>(shape[1] * shape[2] * shape[3]);
  if (kernel_init == KernelInit::he_normal) return normal(shape, std::sqrt(2 / fan_out));
  return uniform(shape, std::sqrt(6 / (fan_in + fan_out)));
}

at::Tensor Scope::uniform(at::IntArrayRef shape, double bound) const {
  return add_weight(*this, at::empty(shape).uniform_(-bound, bound, generator_of(*this)));
}

at::Tensor Scope::tensor(const at::Tensor& initial) const { return add_weight(*this, initial); }

at::Tensor Scope::normal(at::IntArrayRef shape, double deviation) const {
  return add_weight(*this, at::empty(shape).normal_(0, deviation, generator_of(*this)));
}

at::Tensor Scope::constant(std::int64_t size, double value) const { return add_weight(*this, at::full({size}, value)); }

}  // namespace wsol
