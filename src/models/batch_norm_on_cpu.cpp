#include "batch_norm_on_cpu.hpp"

#include <ATen/ATen.h>
#include <torch/library.h>

#include <optional>
#include <tuple>

namespace wsol {
namespace cpu_kernels {
namespace {

using OptionalTensor = std::optional<at::Tensor>;
using TensorPair = std::tuple<at::Tensor, at::Tensor>;

/// (input - mean) * factor + offset for each channel, in one pass over the input.
at::Tensor transform_channels(const at::Tensor& input, const at::Tensor& mean, const at::Tensor& factor,
                              const at::Tensor& offset) {
  return std::get<0>(at::native_batch_norm(input, factor, offset, mean, at::ones_like(mean), false, 0, 0));
}

/// Each channel's mean and inverse deviation.
TensorPair stats(const at::Tensor& input, double epsilon) {
  // The throwaway running statistics ask for fp32 results from a bf16 input.
  const auto throwaway = input.new_zeros({2, input.size(1)}, at::promote_types(input.scalar_type(), at::kFloat));
  const auto [mean, variance] = at::batch_norm_update_stats(input, throwaway[0], throwaway[1], 0);
  return {mean, (variance + epsilon).rsqrt()};
}

/// The statistics of the union of some parts, given a row and a count of values for each.
TensorPair gather_stats(const at::Tensor& /*input*/, const at::Tensor& means, const at::Tensor& inverse_deviations,
                        const OptionalTensor& running_mean, const OptionalTensor& running_variance, double momentum,
                        double epsilon, const at::Tensor& counts) {
  const auto type = running_mean->scalar_type();
  TORCH_CHECK(counts.scalar_type() == type && means.scalar_type() == type && counts.numel() == means.size(0));
  const auto total = counts.sum(at::kDouble).item<double>();
  const auto shares = counts.to(at::kDouble).unsqueeze(1) / total;
  const auto mean = (shares * means).sum(0);
  const auto variances = inverse_deviations.to(at::kDouble).pow(-2) - epsilon;
  const auto variance = (shares * (variances + (means - mean).square())).sum(0);
  running_mean->lerp_(mean.to(type), momentum);
  running_variance->lerp_((variance * (total / (total - 1))).to(type), momentum);
  return {mean.to(type), (variance + epsilon).rsqrt().to(type)};
}

at::Tensor elemt(const at::Tensor& input, const OptionalTensor& scale, const OptionalTensor& shift,
                 const at::Tensor& mean, const at::Tensor& inverse_deviation, double /*epsilon*/) {
  return transform_channels(input, mean, *scale * inverse_deviation, *shift);
}

/// Each channel's sum of the gradient, and of the gradient times the centred input; then the parameters' gradients.
std::tuple<at::Tensor, at::Tensor, at::Tensor, at::Tensor> backward_reduce(
    const at::Tensor& gradient, const at::Tensor& input, const at::Tensor& mean, const at::Tensor& inverse_deviation,
    const OptionalTensor& scale, bool /*for_input*/, bool /*for_scale*/, bool /*for_shift*/) {
  const auto [unused, scale_gradient, shift_gradient] = at::native_batch_norm_backward(
      gradient, input, scale, {}, {}, mean, inverse_deviation, true, 0, {false, true, true});
  return {shift_gradient.clone(), scale_gradient / inverse_deviation, scale_gradient, shift_gradient};
}

at::Tensor backward_elemt(const at::Tensor& gradient, const at::Tensor& input, const at::Tensor& mean,
                          const at::Tensor& inverse_deviation, const OptionalTensor& scale, const at::Tensor& sum,
                          const at::Tensor& centred_sum, const at::Tensor& counts) {
  TORCH_CHECK(counts.scalar_type() == at::kInt && sum.is_contiguous() && centred_sum.is_contiguous());
  const auto factor = *scale * inverse_deviation;
  const auto per_value = -factor / counts.sum().item<double>();
  return transform_channels(input, mean, centred_sum * inverse_deviation.square() * per_value, sum * per_value)
      .addcmul_(gradient, factor.to(input.scalar_type()).view({1, -1, 1, 1}));
}

}  // namespace
}  // namespace cpu_kernels

void provide_batch_norm_on_cpu() {
  static const auto registration = [] {
    torch::Library library(torch::Library::IMPL, "aten", c10::DispatchKey::CPU, __FILE__, __LINE__);
    library.impl("batch_norm_stats", cpu_kernels::stats);
    library.impl("batch_norm_gather_stats_with_counts", cpu_kernels::gather_stats);
    library.impl("batch_norm_elemt", cpu_kernels::elemt);
    library.impl("batch_norm_backward_reduce", cpu_kernels::backward_reduce);
    library.impl("batch_norm_backward_elemt", cpu_kernels::backward_elemt);
    return library;
  }();
}

}  // namespace wsol
