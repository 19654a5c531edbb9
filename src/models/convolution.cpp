#include <ATen/ATen.h>

#include "wsol/models/batch_norm.hpp"
#include "wsol/models/inspection.hpp"
#include "wsol/models/layers.hpp"
#include "wsol/models/probe.hpp"

namespace wsol {
namespace {

std::array<std::int64_t, 2> padding_of(const ConvShape& shape) {
  if (!shape.is_padded) return {0, 0};
  return {shape.kernel[0] / 2, shape.kernel[1] / 2};
}

at::Tensor make_kernel(const Scope& scope, const ConvShape& shape) {
  return (scope / "weight").kernel({shape.outputs, shape.inputs, shape.kernel[0], shape.kernel[1]});
}

at::Tensor convolve(const at::Tensor& input, const at::Tensor& kernel, const at::Tensor& bias, const ConvShape& shape) {
  const auto type = input.scalar_type();
  return probe_output("convolution",
                      at::conv2d(probe_input("convolution", input), kernel.to(type),
                                 bias.defined() ? bias.to(type) : bias, shape.stride, padding_of(shape)));
}

}  // namespace

Layer conv(const Scope& scope, const ConvShape& shape) {
  const auto kernel = make_kernel(scope, shape);
  const auto bias = (scope / "bias").constant(shape.outputs, 0);
  return [=](const at::Tensor& input, const Pass& pass) {
    return convolve(input, pass.use(kernel), pass.use(bias), shape);
  };
}

Layer conv_relu(const Scope& scope, const ConvShape& shape) {
  return
      [linear = conv(scope, shape)](const at::Tensor& input, const Pass& pass) { return rectify(linear(input, pass)); };
}

ConvNorm::ConvNorm(const Scope& conv_scope, const Scope& norm_scope, const ConvShape& shape, double epsilon,
                   bool has_relu)
    : shape_(shape),
      epsilon_(epsilon),
      has_relu_(has_relu),
      kernel_(make_kernel(conv_scope, shape)),
      scale_((norm_scope / "weight").constant(shape.outputs, 1)),
      shift_((norm_scope / "bias").constant(shape.outputs, 0)),
      running_mean_((norm_scope / "running_mean").with_role(Role::buffer).constant(shape.outputs, 0)),
      running_variance_((norm_scope / "running_var").with_role(Role::buffer).constant(shape.outputs, 1)) {}

at::Tensor ConvNorm::operator()(const at::Tensor& input, const Pass& pass, const at::Tensor& residual) const {
  at::Tensor output;
  if (pass.is_training && kernel_.requires_grad()) {
    BatchNormState state{pass.use(scale_), pass.use(shift_), running_mean_, running_variance_, epsilon_};
    if (pass.holds_weights_constant) {
      state.running_mean = running_mean_.clone();
      state.running_variance = running_variance_.clone();
    }
    output = probe_output("batch norm", batch_norm(convolve(input, pass.use(kernel_), {}, shape_), state, pass));
  } else {
    // Fixed statistics make batch norm linear, so it folds into the convolution.
    const auto factor = scale_ * (running_variance_ + epsilon_).rsqrt();
    output = convolve(input, kernel_ * factor.view({-1, 1, 1, 1}), shift_ - running_mean_ * factor, shape_);
  }
  if (residual.defined()) output = probe_output("residual sum", output.add_(residual));
  if (!has_relu_) return output;
  return is_guidable ? rectify(output) : output.relu_();
}

}  // namespace wsol
