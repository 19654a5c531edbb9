#include "attention.hpp"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <cmath>

#include "wsol/models/layers.hpp"

namespace wsol {
namespace {

/// For bf16 on a CPU, where LibTorch's fused backward pass goes through thousands of tiny matrix products. This one
/// works the attention out again for a few samples at a time, in half the time and as precisely.
struct AttentionByWholeHeads : torch::autograd::Function<AttentionByWholeHeads> {
  static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& queries,
                            const at::Tensor& keys, const at::Tensor& values) {
    context->save_for_backward({queries, keys, values});
    return at::scaled_dot_product_attention(queries, keys, values);
  }

  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* context,
                                                 const torch::autograd::variable_list& output_gradients) {
    const auto saved = context->get_saved_variables();
    const Heads gradients{at::empty_like(saved[0]), at::empty_like(saved[1]), at::empty_like(saved[2])};
    const auto samples = saved[0].size(0);
    const double scale = 1 / std::sqrt(static_cast<double>(saved[0].size(3)));
    const std::int64_t at_once = at::get_num_threads();  // Few enough to stay in the cores' caches.
    for (std::int64_t first = 0; first < samples; first += at_once) {
      const auto part = [&](const at::Tensor& batch) {
        return batch.narrow(0, first, std::min(at_once, samples - first));
      };
      const auto queries = part(saved[0]).contiguous();
      const auto keys = part(saved[1]).contiguous();
      const auto values = part(saved[2]).contiguous();
      const auto output_gradient = part(output_gradients[0]).contiguous();
      // In fp32, since the exponential would magnify the rounding of large logits.
      const auto logits = at::matmul(widen(queries) * scale, widen(keys).transpose(2, 3));
      const auto attention = logits.softmax(3).to(values.scalar_type());
      const auto logit_gradient = at::_softmax_backward_data(at::matmul(output_gradient, values.transpose(2, 3)),
                                                             attention, 3, attention.scalar_type());
      part(gradients.queries).copy_(at::matmul(logit_gradient, keys).mul_(scale));
      part(gradients.keys).copy_(at::matmul(logit_gradient.transpose(2, 3), queries).mul_(scale));
      part(gradients.values).copy_(at::matmul(attention.transpose(2, 3), output_gradient));
    }
    return {gradients.queries, gradients.keys, gradients.values};
  }
};

}  // namespace

at::Tensor attention_by_whole_heads(const Heads& heads) {
  return AttentionByWholeHeads::apply(heads.queries, heads.keys, heads.values);
}

at::Tensor fused_attention(const Heads& heads) {
  const auto& [queries, keys, values] = heads;
  // The fused kernels take no empty batch. The sum keeps all three in the graph.
  if (values.size(0) == 0) return queries + keys + values;
  if (values.is_cpu() && values.scalar_type() == at::kBFloat16) return attention_by_whole_heads(heads);
  return at::scaled_dot_product_attention(queries, keys, values);
}

at::Tensor class_token_attention(const Heads& heads) {
  return at::matmul(heads.logits_of(0).softmax(2).to(heads.values.scalar_type()).unsqueeze(2), heads.values);
}

}  // namespace wsol
