#include "wsol/check/samples.hpp"

#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>

#include "wsol/metrics/types.hpp"

namespace wsol {

Inputs sample_inputs(std::int64_t count, std::int64_t side, std::uint64_t seed) {
  const auto generator = at::detail::createCPUGenerator(seed);
  const auto blotches =
      at::upsample_bilinear2d(at::randn({count, 3, 4, 4}, generator, at::kDouble), {side, side}, false);
  const auto images = blotches + at::randn(blotches.sizes(), generator, at::kDouble) / 4;
  const auto truth =
      (blotches.narrow(1, 0, 1) > 0).to(at::kByte).masked_fill(blotches.narrow(1, 1, 1) > 0.5, mask_ignored);
  return {images.contiguous(at::MemoryFormat::ChannelsLast), at::arange(count) % sample_class_count, truth};
}

Inputs converted(const Inputs& inputs, const at::TensorOptions& options) {
  // Options that give only a type mean the CPU here, while `to` would keep the images where they are.
  return {inputs.images.to(options.device(), options.dtype().toScalarType()), inputs.labels.to(options.device()),
          inputs.truth.to(options.device())};
}

std::string tiny_backbone_for(const std::string& method) {
  return find_architecture("tiny").has(find_method(method).needs) ? "tiny" : "tiny_vit";
}

Inputs part_of(const Inputs& whole_batch, const Share& share) {
  const auto part = [&](const at::Tensor& rows) { return rows.narrow(0, share.first, share.count); };
  return {part(whole_batch.images), part(whole_batch.labels), part(whole_batch.truth)};
}

}  // namespace wsol
