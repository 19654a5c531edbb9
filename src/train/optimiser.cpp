#include "wsol/train/optimiser.hpp"

#include <ATen/ATen.h>

namespace wsol {

Optimiser::Optimiser(const Weights& weights, const OptimiserOptions& options) : options_(options) {
  for (const auto& weight : weights) {
    if (weight.role == Role::buffer) continue;
    parameters_.push_back(weight.value);
    momenta_.push_back({.name = weight.name, .role = weight.role, .value = at::zeros_like(weight.value)});
  }
}

void Optimiser::step(double base_rate) {
  const at::NoGradGuard no_gradients;
  const bool has_momentum = options_.momentum != 0;
  for (const auto role : {Role::features, Role::classifier}) {
    std::vector<at::Tensor> values;
    std::vector<at::Tensor> gradients;
    std::vector<at::Tensor> momenta;
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      if (momenta_[i].role != role) continue;
      values.push_back(parameters_[i]);
      gradients.push_back(parameters_[i].grad());
      if (has_momentum) momenta.push_back(momenta_[i].value);
    }
    if (values.empty()) continue;
    const double rate = base_rate * (role == Role::classifier ? options_.lr_classifier_ratio : 1);
    at::_fused_sgd_(values, gradients, momenta, options_.weight_decay, options_.momentum, rate, /*dampening=*/0,
                    /*nesterov=*/has_momentum, /*maximize=*/false, /*is_first_step=*/false);
  }
}

}  // namespace wsol
