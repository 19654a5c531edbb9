#pragma once

#include <memory>
#include <vector>

#include "wsol/dist/tensor_group.hpp"

namespace c10d {
class Reducer;
}

namespace wsol {

/// Runs backward passes whose gradients are summed over the ranks, bucket by bucket as they become ready.
class GradientReducer {
 public:
  /// `parameters` are in the order in which the forward pass uses them. Collective.
  GradientReducer(std::vector<at::Tensor> parameters, TensorGroup group);
  ~GradientReducer();

  /// Replaces each parameter's gradient with that of the sum of all ranks' `loss`, whose graph must reach every
  /// parameter. One that it gives no gradient gets zeros. Collective.
  void backward(const at::Tensor& loss);

 private:
  std::vector<at::Tensor> parameters_;
  TensorGroup group_;
  std::unique_ptr<c10d::Reducer> reducer_;
};

}  // namespace wsol
