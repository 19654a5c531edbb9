#include "tape.hpp"

#include <ATen/ATen.h>
#include <fmt/ranges.h>

#include "wsol/check/comparisons.hpp"

namespace wsol {
namespace {

at::Tensor host_copy(const at::Tensor& tensor) {
  return tensor.detach().to(at::kCPU, tensor.scalar_type(), /*non_blocking=*/false, /*copy=*/true);
}

}  // namespace

void Tape::record(const std::function<void()>& work, std::optional<int> faulty_layer) {
  entries_.clear();
  int layers = 0;
  const ProbeScope recording([&](const char* /*layer*/, const at::Tensor& value, bool is_output) {
    auto& entry = entries_.emplace_back(host_copy(value));
    const bool is_faulty = is_output && layers++ == faulty_layer;
    if (!value.requires_grad()) return value;
    auto own = value.clone();  // Its gradient is that of this use alone, though other layers read the value too.
    own.register_hook([&entry, is_faulty](const at::Tensor& gradient) {
      entry.gradient = host_copy(gradient);
      return is_faulty ? gradient * 0.8 : gradient;
    });
    return own;
  });
  work();
}

void Tape::replay(const std::function<void()>& work, Finding& finding) {
  std::size_t position = 0;
  int layers = 0;
  const ProbeScope replaying([&](const char* layer, const at::Tensor& value, bool is_output) {
    const auto& entry = entries_.at(position++);
    const auto place = fmt::format("{} of layer {} ({}, {})", is_output ? "output" : "input", layers, layer,
                                   fmt::join(value.sizes(), "x"));
    layers += is_output ? 1 : 0;
    compare(finding, place, entry.value, value);
    auto replaced = value.clone();
    replaced.detach().copy_(entry.value);
    if (replaced.requires_grad()) {
      replaced.register_hook([&entry, &finding, place](const at::Tensor& gradient) {
        compare(finding, "gradient at the " + place, entry.gradient, gradient);
        return entry.gradient.defined() ? entry.gradient.to(at::kDouble) : gradient;
      });
    }
    return replaced;
  });
  work();
}

}  // namespace wsol
