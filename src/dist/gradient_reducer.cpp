#include "wsol/dist/gradient_reducer.hpp"

#include <ATen/ATen.h>

#include <numeric>

#include "libtorch_versions.hpp"
#include "tensor_backend.hpp"

namespace wsol {

GradientReducer::GradientReducer(std::vector<at::Tensor> parameters, TensorGroup group)
    : parameters_(std::move(parameters)), group_(std::move(group)) {
  if (group_.size() == 1 || parameters_.empty()) return;
  std::vector<std::size_t> all(parameters_.size());
  std::iota(all.begin(), all.end(), 0);
  reducer_ = libtorch::make_reducer(parameters_, {all}, group_.backend()->gradients);

  // The Reducer lays out its buckets after watching one backward pass, and the layout decides the order of additions.
  // Showing it a made-up pass fixes the layout before the first real step, so a resumed run rounds like the original.
  auto total = parameters_.front().new_zeros({});
  for (const auto& parameter : parameters_) total = total + parameter.sum();
  backward(total);
  group_.backend()->run([&] { reducer_->rebuild_buckets(); });
}

GradientReducer::~GradientReducer() {
  if (reducer_) reducer_->remove_autograd_hooks();
}

void GradientReducer::backward(const at::Tensor& loss) {
  if (parameters_.empty()) return;
  for (auto& parameter : parameters_) parameter.mutable_grad().reset();
  if (!reducer_) {
    loss.backward();
    for (auto& parameter : parameters_) {
      if (!parameter.grad().defined()) parameter.mutable_grad() = at::zeros_like(parameter);  // As the Reducer does.
    }
    return;
  }
  group_.backend()->run([&] {
    reducer_->prepare_for_forward();
    reducer_->prepare_for_backward({loss});
    (loss * group_.size()).backward();  // The Reducer averages.
  });
}

}  // namespace wsol
