#include "wsol/models/batch_norm.hpp"

#include <ATen/ATen.h>
#include <torch/csrc/autograd/custom_function.h>

#include "batch_norm_on_cpu.hpp"
#include "norm_groups.hpp"

namespace wsol {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

at::Tensor samples_of(const at::Tensor& batch, const NormGroups::Piece& piece) {
  return batch.narrow(0, piece.first, piece.count);
}

/// The pieces of `batch`, after some work on each, as one batch again.
at::Tensor join_pieces(const std::vector<at::Tensor>& pieces, const at::Tensor& batch) {
  if (pieces.empty()) return at::empty_like(batch);
  return pieces.size() == 1 ? pieces.front() : at::cat(pieces);
}

/// The ranks and their groups, which the backward pass needs too.
struct SpanningGroups : torch::CustomClassHolder {
  explicit SpanningGroups(const Pass& pass) : ranks(pass.group), layout(pass.norm_groups) {}

  /// Takes two vectors for each of this rank's pieces, each shaped as `like`. Returns for each piece the vectors of its
  /// whole group, as pieces x 2 x channels. Collective.
  std::vector<at::Tensor> exchange(std::vector<at::Tensor> vectors, const at::Tensor& like) const {
    const auto padded_size = static_cast<std::size_t>(2 * layout->rows_per_rank);
    if (vectors.size() < padded_size) vectors.resize(padded_size, at::zeros_like(like));
    const auto all = ranks.all_gather(at::stack(vectors).view({layout->rows_per_rank, 2, -1}));
    std::vector<at::Tensor> by_piece;
    by_piece.reserve(layout->pieces.size());
    for (const auto& piece : layout->pieces) by_piece.push_back(all.index_select(0, piece.rows_of_group));
    return by_piece;
  }

  TensorGroup ranks;
  std::shared_ptr<const NormGroups> layout;
};

/// Batch norm whose groups span ranks, from LibTorch's fused operators for it.
struct SynchronisedBatchNorm : torch::autograd::Function<SynchronisedBatchNorm> {
  // `scale` and `shift` repeat the state's, because autograd tracks only tensors that are arguments.
  static at::Tensor forward(AutogradContext* context, const at::Tensor& input, const at::Tensor& scale,
                            const at::Tensor& shift, const BatchNormState* state, const Pass* pass) {
    const auto groups = c10::make_intrusive<SpanningGroups>(*pass);
    const auto& pieces = groups->layout->pieces;
    std::vector<at::Tensor> own_statistics;
    for (const auto& piece : pieces) {
      const auto [mean, inverse_deviation] = at::batch_norm_stats(samples_of(input, piece), state->epsilon);
      own_statistics.insert(own_statistics.end(), {mean, inverse_deviation});
    }
    const auto statistics = groups->exchange(own_statistics, scale);

    variable_list saved{input, scale};
    std::vector<at::Tensor> outputs;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      const auto samples = samples_of(input, pieces[i]);
      const auto value_counts = pieces[i].samples_of_group.to(scale.scalar_type()) * (input.size(2) * input.size(3));
      // Other groups pass the running statistics too, since the operator takes the type of the counts from them.
      const auto [mean, inverse_deviation] = at::batch_norm_gather_stats_with_counts(
          samples, statistics[i].select(1, 0), statistics[i].select(1, 1), state->running_mean, state->running_variance,
          pieces[i].is_in_first_group ? state->momentum : 0, state->epsilon, value_counts);
      outputs.push_back(at::batch_norm_elemt(samples, scale, shift, mean, inverse_deviation, state->epsilon));
      saved.insert(saved.end(), {mean, inverse_deviation});
    }
    context->save_for_backward(saved);
    context->saved_data["groups"] = c10::IValue::make_capsule(groups);
    return join_pieces(outputs, input);
  }

  static variable_list backward(AutogradContext* context, const variable_list& output_gradients) {
    const auto& groups = static_cast<const SpanningGroups&>(*context->saved_data["groups"].toCapsule());
    const auto& pieces = groups.layout->pieces;
    const auto saved = context->get_saved_variables();
    const auto& input = saved[0];
    const auto& scale = saved[1];
    const auto mean = [&](std::size_t piece) { return saved[2 + (2 * piece)]; };
    const auto inverse_deviation = [&](std::size_t piece) { return saved[3 + (2 * piece)]; };
    // The fused operators are fast, and in some releases right, only if both have one layout.
    const auto gradient = output_gradients[0].contiguous(input.suggest_memory_format());

    // The parameters' gradients stay this rank's own, to be summed with all others. The input's needs the totals now.
    auto scale_gradient = pieces.empty() ? at::zeros_like(scale) : at::Tensor();
    auto shift_gradient = pieces.empty() ? at::zeros_like(scale) : at::Tensor();
    std::vector<at::Tensor> own_sums;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      const auto [sum, centred_sum, for_scale, for_shift] =
          at::batch_norm_backward_reduce(samples_of(gradient, pieces[i]), samples_of(input, pieces[i]), mean(i),
                                         inverse_deviation(i), scale, true, true, true);
      own_sums.insert(own_sums.end(), {sum, centred_sum});
      scale_gradient = i == 0 ? for_scale : scale_gradient + for_scale;
      shift_gradient = i == 0 ? for_shift : shift_gradient + for_shift;
    }
    const auto sums = groups.exchange(own_sums, scale);

    std::vector<at::Tensor> input_gradients;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      const auto totals = sums[i].sum(0);
      const auto value_count = scale.new_full({1}, pieces[i].group_size * input.size(2) * input.size(3), at::kInt);
      input_gradients.push_back(
          at::batch_norm_backward_elemt(samples_of(gradient, pieces[i]), samples_of(input, pieces[i]), mean(i),
                                        inverse_deviation(i), scale, totals[0], totals[1], value_count));
    }
    return {join_pieces(input_gradients, input), scale_gradient, shift_gradient, {}, {}};
  }
};

at::Tensor local_batch_norm(const at::Tensor& input, const BatchNormState& state, bool updates_running_statistics) {
  return at::batch_norm(input, state.scale, state.shift, state.running_mean, state.running_variance, /*training=*/true,
                        updates_running_statistics ? state.momentum : 0, state.epsilon, /*cudnn_enabled=*/true);
}

}  // namespace

at::Tensor batch_norm(const at::Tensor& input, const BatchNormState& state, const Pass& pass) {
  if (!pass.syncs_batch_norm) return local_batch_norm(input, state, true);
  if (!pass.norm_groups) pass.norm_groups = std::make_shared<NormGroups>(pass, input.device());
  if (pass.norm_groups->span_ranks) {
    provide_batch_norm_on_cpu();
    return SynchronisedBatchNorm::apply(input, state.scale, state.shift, &state, &pass);
  }
  if (pass.norm_groups->pieces.size() <= 1) return local_batch_norm(input, state, true);
  std::vector<at::Tensor> outputs;
  for (const auto& group : input.split(pass.norm_group_size)) {
    outputs.push_back(local_batch_norm(group, state, /*updates_running_statistics=*/outputs.empty()));
  }
  return at::cat(outputs);
}

}  // namespace wsol
