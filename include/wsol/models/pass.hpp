#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "wsol/core/random.hpp"
#include "wsol/dist/tensor_group.hpp"

namespace wsol {

/// What a forward pass needs to know besides its input. The default is evaluation.
///
/// In training a rank holds some consecutive positions of the whole batch, perhaps none. Whatever is random or depends
/// on other samples goes through this struct, which is what makes the number of ranks irrelevant.
struct Pass {
  bool is_training = false;
  bool has_dropout = true;
  bool syncs_batch_norm = true;
  TensorGroup group;
  std::uint64_t seed = 0;
  std::int64_t step = 0;
  std::int64_t first_position = 0;  ///< Of this rank's first sample in the whole batch.
  std::int64_t batch_size = 0;      ///< Over all ranks.

  /// Draws that every rank makes alike.
  RandomStream batch_random(std::string_view purpose) const { return {seed, purpose, {step}}; }
  /// Draws that follow this rank's sample `index` to whichever rank holds it.
  RandomStream sample_random(std::string_view purpose, std::int64_t index) const {
    return {seed, purpose, {step, first_position + index}};
  }
  /// The rows of all ranks, in batch order, without gradient. Collective.
  at::Tensor whole_batch(const at::Tensor& rows) const;
};

/// Copies a CPU tensor to `device` without making the host wait. On the CPU it returns `host` itself.
at::Tensor upload(const at::Tensor& host, at::Device device);

}  // namespace wsol
