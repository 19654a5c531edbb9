#include "wsol/models/layers.hpp"

#include <ATen/ATen.h>

#include <algorithm>

#include "wsol/models/probe.hpp"

namespace wsol {

Layer max_pool(std::int64_t kernel, std::int64_t stride, std::int64_t padding, bool rounds_up) {
  return [=](const at::Tensor& input, const Pass&) {
    return probe_output("max pool",
                        at::max_pool2d(probe_input("max pool", input), kernel, stride, padding, 1, rounds_up));
  };
}

Layer average_pool() {
  return [](const at::Tensor& input, const Pass&) {
    // Padded here, because on CUDA the pool's own padding gives wrong gradients for channels-last input in PyTorch 2.10
    // and 2.11 at least (pytorch/pytorch#188344).
    return probe_output("average pool",
                        at::avg_pool2d(at::constant_pad_nd(probe_input("average pool", input), {1, 1, 1, 1}), 3, 1, 0));
  };
}

Layer dropout(std::string name) {
  return [purpose = "dropout " + std::move(name)](const at::Tensor& input, const Pass& pass) {
    if (!pass.is_training || !pass.has_dropout) return input;
    // The host draws one bit for each value, and the device unpacks them, so the masks are the same on any device.
    const auto samples = input.size(0);
    const auto values = input.size(1) * input.size(2) * input.size(3);
    const auto words = (values + 63) / 64;
    const auto packed = at::empty({samples, words * 8, 1}, at::kByte);
    for (std::int64_t sample = 0; sample < samples; ++sample) {
      auto random = pass.sample_random(purpose, sample);
      std::generate_n(static_cast<std::uint64_t*>(packed.data_ptr()) + (sample * words), words,
                      [&] { return random.bits(); });
    }
    const auto bytes = upload(packed, input.device());
    const auto is_kept = at::bitwise_right_shift(bytes, at::arange(8, bytes.options())).bitwise_and_(1);
    const auto factors = is_kept.flatten(1).narrow(1, 0, values).to(input.scalar_type()).mul_(2);
    return input * factors.view({samples, input.size(2), input.size(3), input.size(1)}).permute({0, 3, 1, 2});
  };
}

at::Tensor drop_channels(const at::Tensor& vectors, double rate, std::string_view name, const Pass& pass) {
  if (!pass.is_training || !pass.has_dropout || rate == 0) return vectors;
  const auto factors = at::empty(vectors.sizes(), at::kDouble);
  for (std::int64_t sample = 0; sample < vectors.size(0); ++sample) {
    auto random = pass.sample_random(name, sample);
    std::generate_n(factors[sample].data_ptr<double>(), vectors.size(1),
                    [&] { return random.chance(rate) ? 0 : 1 / (1 - rate); });
  }
  return vectors * upload(factors.to(vectors.scalar_type()), vectors.device());
}

Layer sequence(std::vector<Layer> layers) {
  return [layers = std::move(layers)](const at::Tensor& input, const Pass& pass) {
    auto value = input;
    for (const auto& layer : layers) value = layer(value, pass);
    return value;
  };
}

Layer concatenation(std::vector<Layer> branches) {
  return [branches = std::move(branches)](const at::Tensor& input, const Pass& pass) {
    std::vector<at::Tensor> outputs;
    outputs.reserve(branches.size());
    for (const auto& branch : branches) outputs.push_back(branch(input, pass));
    return at::cat(outputs, 1);
  };
}

at::Tensor widen(const at::Tensor& tensor) {
  return tensor.scalar_type() == at::kBFloat16 ? tensor.to(at::kFloat) : tensor;
}

}  // namespace wsol
