#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "wsol/core/random.hpp"
#include "wsol/dist/share.hpp"
#include "wsol/dist/tensor_group.hpp"

namespace wsol {

struct NormGroups;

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
  std::int64_t first_position = 0;   ///< Of this rank's first sample in the whole batch.
  std::int64_t batch_size = 0;       ///< Over all ranks.
  std::int64_t share_unit = 1;       ///< Share::unit.
  std::int64_t norm_group_size = 0;  ///< Batch statistics span this many consecutive samples; 0 is the whole batch.
  mutable std::shared_ptr<const NormGroups> norm_groups;  ///< Worked out by the step's first batch norm.

  /// For a second look through a network: its weights get no gradient, and its running statistics stay as they are.
  bool holds_weights_constant = false;

  /// `weight` as this pass uses it.
  at::Tensor use(const at::Tensor& weight) const {
    return holds_weights_constant && weight.defined() ? weight.detach() : weight;
  }
  /// Moves on to a step in which this rank holds `share`.
  void begin_step(std::int64_t new_step, const Share& share);
  Share share_of_rank(int rank) const { return share_of(batch_size, rank, group.size(), share_unit); }

  /// Draws that every rank makes alike.
  RandomStream batch_random(std::string_view purpose) const { return {seed, purpose, {step}}; }
  /// Draws that follow this rank's sample `index` to whichever rank holds it.
  RandomStream sample_random(std::string_view purpose, std::int64_t index) const {
    return {seed, purpose, {step, first_position + index}};
  }
  /// The rows of all ranks, in batch order, without gradient. Collective.
  at::Tensor whole_batch(const at::Tensor& rows) const;
  /// For each of this rank's positions p, row `sources[p]` of the whole batch, without gradient. All ranks pass the
  /// same `sources`, and only the rows that are asked for travel. Collective.
  at::Tensor take_rows(const at::Tensor& rows, std::span<const std::int64_t> sources) const;
};

/// Copies a CPU tensor to `device` without making the host wait. On the CPU it returns `host` itself.
at::Tensor upload(const at::Tensor& host, at::Device device);

}  // namespace wsol
