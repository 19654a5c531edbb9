#pragma once

#include "wsol/models/weights.hpp"
#include "wsol/train/schedule.hpp"

namespace wsol {

/// SGD with Nesterov momentum and weight decay, as torch::optim::SGD does it, in one fused kernel for each rate.
class Optimiser {
 public:
  Optimiser(const Weights& weights, const OptimiserOptions& options);

  /// The tensors that it trains, in the network's order.
  const std::vector<at::Tensor>& parameters() const { return parameters_; }
  /// Its whole state: each parameter's momentum, under the parameter's name.
  const Weights& momenta() const { return momenta_; }

  /// Applies the parameters' gradients. `base_rate` is that of the layers outside the classifier.
  void step(double base_rate);

 private:
  OptimiserOptions options_;
  std::vector<at::Tensor> parameters_;
  Weights momenta_;
};

}  // namespace wsol
