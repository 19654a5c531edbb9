#include "models/attention.hpp"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Parallel.h>

#include "support/networks.hpp"

namespace wsol::test {
namespace {

/// Laid out as a block has them.
Heads heads_of(const at::Tensor& projected) {
  const auto parts = projected.permute({2, 0, 3, 1, 4}).unbind();
  return {parts[0], parts[1], parts[2]};
}

/// Its logits are as large as a trained network's.
at::Tensor projected_noise() { return 3 * at::randn({5, 37, 3, 2, 16}, at::detail::createCPUGenerator(0)); }

double relative_error(const at::Tensor& actual, const at::Tensor& expected) {
  return number((actual - expected).norm() / expected.norm());
}

}  // namespace

TEST(Attention, HasItsGradientsInBf16OnAnyNumberOfThreads) {
  const auto gradient_in = [](at::ScalarType type) {
    const auto projected = projected_noise().to(at::kBFloat16).to(type).requires_grad_();
    const auto output = fused_attention(heads_of(projected));
    output.backward(at::randn(output.sizes(), at::detail::createCPUGenerator(1)).to(at::kBFloat16).to(type));
    return projected.grad();
  };
  const auto expected = gradient_in(at::kDouble);
  const int usual_threads = at::get_num_threads();
  for (const int threads : {1, 2, 8}) {
    at::set_num_threads(threads);
    const auto actual = gradient_in(at::kBFloat16);
    for (int part = 0; part < 3; ++part) {
      EXPECT_LT(relative_error(actual.select(2, part), expected.select(2, part)), 0.01) << part << " on " << threads;
    }
  }
  at::set_num_threads(usual_threads);
}

TEST(Attention, OfTheClassTokenIsTheFirstRowOfTheWhole) {
  const auto heads = heads_of(projected_noise().to(at::kDouble));
  EXPECT_LT(relative_error(class_token_attention(heads), fused_attention(heads).narrow(2, 0, 1)), 1e-12);
}

}  // namespace wsol::test
