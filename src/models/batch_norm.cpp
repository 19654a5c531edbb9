#include "batch_norm.hpp"

#include <ATen/ATen.h>
#include <torch/csrc/autograd/custom_function.h>

namespace wsol {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr double momentum = 0.1;

struct SavedGroup : torch::CustomClassHolder {
  explicit SavedGroup(TensorGroup saved) : group(std::move(saved)) {}
  TensorGroup group;
};

/// This rank's number of values, their sum and their sum of squares, for each channel. In double, so that the variance
/// loses nothing when the squared mean is subtracted.
at::Tensor local_moments(const at::Tensor& input, const BatchNormState& state) {
  if (input.size(0) == 0) return input.new_zeros({3, input.size(1)}, at::kDouble);
  // The throwaway running statistics ask for fp32 results from a bf16 input.
  const auto [mean, variance] =
      at::batch_norm_update_stats(input, at::zeros_like(state.running_mean), at::zeros_like(state.running_mean), 0);
  const auto wide_mean = mean.to(at::kDouble);
  return at::stack({at::ones_like(wide_mean), wide_mean, wide_mean.square() + variance})
      .mul_(input.size(0) * input.size(2) * input.size(3));
}

/// (input - mean) * factor + offset for each channel, in one pass over the input.
at::Tensor transform_channels(const at::Tensor& input, const at::Tensor& mean, const at::Tensor& factor,
                              const at::Tensor& offset) {
  if (input.size(0) == 0) return at::empty_like(input);
  return std::get<0>(at::native_batch_norm(input, factor, offset, mean, at::ones_like(mean), false, 0, 0));
}

struct SynchronisedBatchNorm : torch::autograd::Function<SynchronisedBatchNorm> {
  // `scale` and `shift` repeat the state's, because autograd tracks only tensors that are arguments.
  static at::Tensor forward(AutogradContext* context, const at::Tensor& input, const at::Tensor& scale,
                            const at::Tensor& shift, const BatchNormState* state, const TensorGroup* group) {
    const auto moments = local_moments(input, *state);
    group->all_reduce(moments);
    const auto type = scale.scalar_type();
    const auto count = moments[0];
    const auto wide_mean = moments[1] / count;
    const auto variance = (moments[2] / count - wide_mean.square()).clamp_min_(0);
    const auto mean = wide_mean.to(type);
    const auto inverse_deviation = (variance + state->epsilon).rsqrt_().to(type);
    state->running_mean.lerp_(mean, momentum);
    state->running_variance.lerp_((variance * count / (count - 1).clamp_min_(1)).to(type), momentum);

    context->save_for_backward({input, scale, mean, inverse_deviation, count.to(type)});
    context->saved_data["group"] = c10::IValue::make_capsule(c10::make_intrusive<SavedGroup>(*group));
    return transform_channels(input, mean, scale * inverse_deviation, shift);
  }

  static variable_list backward(AutogradContext* context, const variable_list& output_gradients) {
    const auto saved = context->get_saved_variables();
    const auto& [input, scale, mean, inverse_deviation, count] =
        std::tie(saved[0], saved[1], saved[2], saved[3], saved[4]);
    const auto gradient = output_gradients[0].contiguous(input.suggest_memory_format());

    auto scale_gradient = at::zeros_like(scale);
    auto shift_gradient = at::zeros_like(scale);
    if (input.size(0) > 0) {
      std::tie(std::ignore, scale_gradient, shift_gradient) = at::native_batch_norm_backward(
          gradient, input, scale, {}, {}, mean, inverse_deviation, true, 0, {false, true, true});
    }
    // The parameters' gradients stay this rank's own, to be summed with all others. The input's needs the totals now.
    const auto totals = at::stack({scale_gradient, shift_gradient});
    static_cast<const SavedGroup&>(*context->saved_data["group"].toCapsule()).group.all_reduce(totals);
    const auto factor = scale * inverse_deviation;
    totals.mul_(-factor / count);
    const auto input_gradient = transform_channels(input, mean, totals[0] * inverse_deviation, totals[1]);
    input_gradient.addcmul_(gradient, factor.to(input.scalar_type()).view({1, -1, 1, 1}));
    return {input_gradient, scale_gradient, shift_gradient, {}, {}};
  }
};

}  // namespace

at::Tensor batch_norm(const at::Tensor& input, const BatchNormState& state, const TensorGroup& group) {
  if (group.size() > 1) return SynchronisedBatchNorm::apply(input, state.scale, state.shift, &state, &group);
  return at::batch_norm(input, state.scale, state.shift, state.running_mean, state.running_variance, true, momentum,
                        state.epsilon, true);
}

}  // namespace wsol
