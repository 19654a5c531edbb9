#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "wsol/models/pass.hpp"
#include "wsol/models/scope.hpp"

namespace wsol {

/// Maps N x C x H x W to the same form. A layer computes in the type of its input, and casts its weights to it, so a
/// bf16 batch gives mixed precision with fp32 master weights. N may be 0.
using Layer = std::function<at::Tensor(const at::Tensor& input, const Pass& pass)>;

struct ConvShape {
  std::int64_t inputs;
  std::int64_t outputs;
  std::array<std::int64_t, 2> kernel{3, 3};
  std::int64_t stride = 1;
  bool is_padded = true;  ///< By half the kernel.
};

/// A convolution with a bias.
Layer conv(const Scope& scope, const ConvShape& shape);
Layer conv_relu(const Scope& scope, const ConvShape& shape);

/// A convolution without bias, batch norm, and ReLU unless `has_relu` is false. Frozen, it keeps its statistics.
class ConvNorm {
 public:
  ConvNorm(const Scope& conv_scope, const Scope& norm_scope, const ConvShape& shape, double epsilon,
           bool has_relu = true);
  /// `residual`, if given, is added before the ReLU.
  at::Tensor operator()(const at::Tensor& input, const Pass& pass, const at::Tensor& residual = {}) const;

  bool is_guidable = true;  ///< Whether an Inspection may guide its ReLU.

 private:
  ConvShape shape_;
  double epsilon_;
  bool has_relu_;
  at::Tensor kernel_;
  at::Tensor scale_;
  at::Tensor shift_;
  at::Tensor running_mean_;
  at::Tensor running_variance_;
};

Layer max_pool(std::int64_t kernel, std::int64_t stride, std::int64_t padding, bool rounds_up = false);
/// 3x3 with stride 1, counting the padding.
Layer average_pool();
/// Drops half of the values in training. The mask follows the sample, and `name` sets it apart from other layers'.
Layer dropout(std::string name);

/// Dropout at any rate, for N x C vectors.
at::Tensor drop_channels(const at::Tensor& vectors, double rate, std::string_view name, const Pass& pass);

Layer sequence(std::vector<Layer> layers);
/// The branches' outputs for one input, joined along the channels.
Layer concatenation(std::vector<Layer> branches);

/// bf16 as fp32, and wider types as they are: for sums, thresholds and losses.
at::Tensor widen(const at::Tensor& tensor);

}  // namespace wsol
