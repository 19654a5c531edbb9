#include "wsol/train/optimiser.hpp"

#include <ATen/ATen.h>

#include <algorithm>

namespace wsol {
namespace {

bool is_spared_decay(const Weight& weight, const std::string& exemption) {
  if (exemption == "none") return false;
  const bool is_token = weight.name == "cls_token" || weight.name == "pos_embed";
  return weight.value.dim() == 1 || (is_token && exemption == "vectors_and_tokens");
}

}  // namespace

Optimiser::Optimiser(const Weights& weights, const OptimiserOptions& options)
    : options_(options), is_adamw_(options.name == "adamw") {
  for (const auto& weight : weights) {
    if (weight.role == Role::buffer) continue;
    const auto new_state = [&](const char* suffix) {
      return momenta_
          .emplace_back(
              Weight{.name = weight.name + suffix, .role = weight.role, .value = at::zeros_like(weight.value)})
          .value;
    };
    parameters_.push_back(weight.value);
    auto& group = group_of(weight);
    group.values.push_back(weight.value);
    group.momenta.push_back(new_state(""));
    if (is_adamw_) group.mean_squares.push_back(new_state(".square"));
  }
}

Optimiser::Group& Optimiser::group_of(const Weight& weight) {
  const double ratio = (weight.role == Role::classifier ? options_.lr_classifier_ratio : 1) *
                       (weight.name.ends_with("bias") ? options_.lr_bias_ratio : 1);
  const double decay = is_spared_decay(weight, options_.weight_decay_exemption) ? 0 : options_.weight_decay;
  const auto found = std::ranges::find_if(
      groups_, [&](const Group& group) { return group.rate_ratio == ratio && group.weight_decay == decay; });
  return found != groups_.end() ? *found : groups_.emplace_back(Group{ratio, decay});
}

void Optimiser::step(double base_rate, std::int64_t step) {
  const at::NoGradGuard no_gradients;
  for (const auto& group : groups_) {
    std::vector<at::Tensor> gradients;
    gradients.reserve(group.values.size());
    for (const auto& value : group.values) gradients.push_back(value.grad());
    const double rate = base_rate * group.rate_ratio;
    if (is_adamw_) {
      const std::vector steps_taken(group.values.size(), group.values.front().new_full({}, step + 1, at::kFloat));
      at::_fused_adamw_(group.values, gradients, group.momenta, group.mean_squares, /*max_exp_avg_sqs=*/{}, steps_taken,
                        rate,
                        /*beta1=*/options_.momentum, /*beta2=*/0.999, group.weight_decay, /*eps=*/1e-8,
                        /*amsgrad=*/false, /*maximize=*/false);
    } else {
      const bool has_momentum = options_.momentum != 0;
      at::_fused_sgd_(group.values, gradients, has_momentum ? group.momenta : at::TensorList(), group.weight_decay,
                      options_.momentum, rate,
                      /*dampening=*/0, /*nesterov=*/has_momentum, /*maximize=*/false, /*is_first_step=*/false);
    }
  }
}

}  // namespace wsol
