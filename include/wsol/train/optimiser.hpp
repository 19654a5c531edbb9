#pragma once

#include "wsol/models/weights.hpp"
#include "wsol/train/schedule.hpp"

namespace wsol {

/// SGD with Nesterov momentum, or AdamW, as torch.optim does them, in one fused kernel for each rate and decay.
class Optimiser {
 public:
  Optimiser(const Weights& weights, const OptimiserOptions& options);

  /// The tensors that it trains, in the network's order.
  const std::vector<at::Tensor>& parameters() const { return parameters_; }
  /// Its whole state: each parameter's momentum under the parameter's name, and AdamW's mean square under NAME.square.
  const Weights& momenta() const { return momenta_; }

  /// Applies the parameters' gradients. `base_rate` is that of the layers outside the classifier, and `step` counts
  /// from 0 over the whole run.
  void step(double base_rate, std::int64_t step);

 private:
  /// The parameters that share a rate and a decay.
  struct Group {
    double rate_ratio;
    double weight_decay;
    std::vector<at::Tensor> values;
    std::vector<at::Tensor> momenta;
    std::vector<at::Tensor> mean_squares;
  };

  Group& group_of(const Weight& weight);

  OptimiserOptions options_;
  bool is_adamw_;
  std::vector<at::Tensor> parameters_;
  Weights momenta_;
  std::vector<Group> groups_;
};

}  // namespace wsol
