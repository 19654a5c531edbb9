#include "wsol/models/inspection.hpp"

#include <ATen/ATen.h>

namespace wsol {
namespace {

thread_local Inspection* current_inspection = nullptr;

}  // namespace

Inspection::Inspection(Request wanted) : request(std::move(wanted)), had_gradients_(at::GradMode::is_enabled()) {
  current_inspection = this;
  at::GradMode::set_enabled(request.needs_gradient && request.keeps_attention);
}

Inspection::~Inspection() {
  current_inspection = nullptr;
  at::GradMode::set_enabled(had_gradients_);
}

Inspection* Inspection::current() { return current_inspection; }

at::Tensor inspect_layer(const std::string& name, const at::Tensor& output, const Inspection::Layout& as_grid) {
  auto* inspection = Inspection::current();
  if (inspection == nullptr || inspection->request.layer != name) return output;
  inspection->as_grid = as_grid ? as_grid : [](const at::Tensor& grid) { return grid; };
  inspection->activation = output.detach().requires_grad_(inspection->request.needs_gradient);
  at::GradMode::set_enabled(inspection->request.needs_gradient);
  return inspection->activation;
}

at::Tensor rectify(const at::Tensor& input) {
  const auto* inspection = Inspection::current();
  auto output = input.relu_();
  if (inspection != nullptr && inspection->request.guides_gradient && output.requires_grad()) {
    output.register_hook([](const at::Tensor& gradient) { return gradient.clamp_min(0); });
  }
  return output;
}

}  // namespace wsol
