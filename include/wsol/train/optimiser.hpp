#pragma once

#include "wsol/models/weights.hpp"
#include "wsol/train/config.hpp"

namespace wsol {

/// The base rate of an epoch, counted from 1.
double learning_rate(const OptimiserOptions& options, int epoch);

/// SGD with Nesterov momentum and weight decay, as torch::optim::SGD does it, in one fused kernel for each rate.
class Optimiser {
 public:
  Optimiser(const Weights& weights, const OptimiserOptions& options);

  /// The tensors that it trains, in the network's order.
  const std::vector<at::Tensor>& parameters() const { return parameters_; }
  /// Its whole state: each parameter's momentum, under the parameter's name.
  const Weights& momenta() const { return momenta_; }

  /// Applies the parameters' gradients.
  void step(int epoch);

 private:
  OptimiserOptions options_;
  std::vector<at::Tensor> parameters_;
  Weights momenta_;
};

}  // namespace wsol
