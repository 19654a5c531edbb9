#include "wsol/models/transformer.hpp"

#include <ATen/ATen.h>
#include <fmt/format.h>

#include <cmath>

#include "attention.hpp"
#include "wsol/models/inspection.hpp"
#include "wsol/models/layers.hpp"
#include "wsol/models/probe.hpp"

namespace wsol {
namespace {

constexpr double initial_deviation = 0.02;

at::Tensor project(const at::Tensor& input, const at::Tensor& weight, const at::Tensor& bias, at::ScalarType type) {
  return probe_output("linear", at::linear(probe_input("linear", input.to(type)), weight.to(type), bias.to(type)));
}

at::Tensor apply_attention(const Heads& heads) {
  auto* inspection = Inspection::current();
  if (inspection == nullptr || !inspection->request.keeps_attention) return fused_attention(heads);
  const double scale = 1 / std::sqrt(static_cast<double>(heads.keys.size(3)));
  auto attention = at::matmul(heads.queries * scale, heads.keys.transpose(2, 3)).softmax(3);
  if (inspection->request.needs_gradient && !attention.requires_grad()) attention.requires_grad_();
  inspection->attention.push_back(attention);
  return at::matmul(attention, heads.values);
}

}  // namespace

at::Tensor Tokens::as_grid(const at::Tensor& by_token) const {
  return by_token.narrow(1, 1, rows * columns).unflatten(1, {rows, columns}).permute({0, 3, 1, 2});
}

at::Tensor Heads::logits_of(std::int64_t token) const {
  const auto products = at::matmul(widen(keys), widen(queries.select(2, token)).unsqueeze(3)).squeeze(3);
  return products / std::sqrt(static_cast<double>(keys.size(3)));
}

Transformer::Transformer(const Scope& scope, const Shape& shape, double stochastic_depth)
    : shape_(shape), stochastic_depth_(stochastic_depth) {
  const auto width = shape.width;
  const auto linear = [](const Scope& layer, std::int64_t inputs, std::int64_t outputs) {
    return Affine{(layer / "weight").normal({outputs, inputs}, initial_deviation),
                  (layer / "bias").constant(outputs, 0)};
  };
  const auto norm = [&](const Scope& layer) {
    return Affine{(layer / "weight").constant(width, 1), (layer / "bias").constant(width, 0)};
  };
  const auto layer_scale = [&](const Scope& layer) {
    return shape.has_layer_scale ? (layer / "gamma").constant(width, 1) : at::Tensor();
  };

  const auto buffers = scope.with_role(Role::buffer);
  input_mean_ = (buffers / "input_mean").tensor(at::tensor(at::ArrayRef(shape.input_mean)));
  input_deviation_ = (buffers / "input_deviation").tensor(at::tensor(at::ArrayRef(shape.input_deviation)));
  norm_epsilon_ = (buffers / "norm_epsilon").tensor(at::scalar_tensor(shape.norm_epsilon, at::kDouble));
  const Shape defaults{};
  imagenet_statistics_ =
      at::stack({at::tensor(at::ArrayRef(defaults.input_mean)), at::tensor(at::ArrayRef(defaults.input_deviation))})
          .to(scope.options.dtype(input_mean_.scalar_type()));

  class_token_ = (scope / "cls_token").normal({1, 1, width}, initial_deviation);
  positions_ =
      (scope / "pos_embed").normal({1, 1 + (shape.position_side * shape.position_side), width}, initial_deviation);
  const auto embedding = scope / "patch_embed" / "proj";
  patch_embedding_ = {(embedding / "weight").normal({width, 3, shape.patch_size, shape.patch_size}, initial_deviation),
                      (embedding / "bias").constant(width, 0)};
  for (int index = 0; index < shape.depth; ++index) {
    const auto block = scope / "blocks" / index;
    blocks_.push_back({norm(block / "norm1"), linear(block / "attn" / "qkv", width, 3 * width),
                       linear(block / "attn" / "proj", width, width), layer_scale(block / "ls1"), norm(block / "norm2"),
                       linear(block / "mlp" / "fc1", width, 4 * width), linear(block / "mlp" / "fc2", 4 * width, width),
                       layer_scale(block / "ls2")});
  }
  final_norm_ = norm(scope / "norm");
}

at::Tensor Transformer::positions(std::int64_t rows, std::int64_t columns, double offset) const {
  const auto side = shape_.position_side;
  if (rows == side && columns == side) return positions_;
  const auto factor = [&](std::int64_t length) {
    return offset == 0 ? std::nullopt
                       : std::optional((static_cast<double>(length) + offset) / static_cast<double>(side));
  };
  const auto learnt = Tokens{.rows = side, .columns = side}.as_grid(positions_).contiguous();
  const auto resampled = at::upsample_bicubic2d(learnt, {rows, columns}, false, factor(rows), factor(columns));
  return at::cat({positions_.narrow(1, 0, 1), resampled.flatten(2).transpose(1, 2)}, 1);
}

Tokens Transformer::embed(const at::Tensor& images, double position_offset) const {
  const auto patch = shape_.patch_size;
  auto tokens = as_tokens({}, images);
  // From ImageNet's normalisation to the one that the weights were trained with.
  const auto factor = imagenet_statistics_[1] / input_deviation_;
  const auto shift = (imagenet_statistics_[0] - input_mean_) / input_deviation_;
  const auto pixels = at::addcmul(shift, widen(images).permute({0, 2, 3, 1}), factor);
  // The patches do not overlap, so the convolution is one matrix product.
  const auto patches = pixels.unflatten(2, {tokens.columns, patch})
                           .unflatten(1, {tokens.rows, patch})
                           .transpose(2, 3)
                           .flatten(3)
                           .flatten(1, 2);
  const auto embedded = project(patches, patch_embedding_.weight.permute({0, 2, 3, 1}).flatten(1),
                                patch_embedding_.bias, tokens.compute_type);
  tokens.values = at::cat({class_token_.expand({images.size(0), -1, -1}), widen(embedded)}, 1) +
                  positions(tokens.rows, tokens.columns, position_offset);
  return tokens;
}

at::Tensor Transformer::normalise(const at::Tensor& values, const Affine& norm) const {
  if (!known_epsilon_ || known_epsilon_->first != norm_epsilon_._version()) {
    known_epsilon_ = {norm_epsilon_._version(), norm_epsilon_.item<double>()};
  }
  return probe_output("layer norm", at::layer_norm(probe_input("layer norm", values), {shape_.width}, norm.weight,
                                                   norm.bias, known_epsilon_->second));
}

at::Tensor Transformer::attend(int index, const Tokens& tokens, const HeadsHook& hook, Wanted wanted) const {
  const auto& block = blocks_[index];
  const auto normalised = inspect_layer(
      fmt::format("blocks.{}.norm1", index), normalise(tokens.values, block.attention_norm),
      [grid = Tokens{{}, tokens.rows, tokens.columns}](const at::Tensor& by_token) { return grid.as_grid(by_token); });
  const auto parts = project(normalised, block.to_heads.weight, block.to_heads.bias, tokens.compute_type)
                         .unflatten(2, {3, shape_.heads, shape_.width / shape_.heads})
                         .unbind(2);
  Heads heads{parts[0].transpose(1, 2), parts[1].transpose(1, 2), parts[2].transpose(1, 2)};
  if (hook) hook(index, heads);
  if (auto* inspection = Inspection::current(); inspection != nullptr && inspection->request.keeps_last_heads) {
    inspection->last_queries = heads.queries;
    inspection->last_keys = heads.keys;
  }
  const auto attended = wanted == Wanted::class_token ? class_token_attention(heads) : apply_attention(heads);
  return project(attended.transpose(1, 2).flatten(2), block.from_heads.weight, block.from_heads.bias,
                 tokens.compute_type);
}

/// branches x N x 1 x 1: 0 for a dropped branch, and otherwise one over its chance of being kept.
at::Tensor Transformer::branch_factors(std::int64_t samples, const Pass& pass) const {
  const std::int64_t branches = 2 * shape_.depth;
  const auto factors = at::empty({branches, samples, 1, 1}, at::kDouble);
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    auto random = pass.sample_random("stochastic depth", sample);
    for (std::int64_t branch = 0; branch < branches; ++branch) {
      const std::int64_t block = branch / 2;
      const double rate = stochastic_depth_ * static_cast<double>(block) / (shape_.depth - 1);
      factors.data_ptr<double>()[(branch * samples) + sample] = random.chance(rate) ? 0 : 1 / (1 - rate);
    }
  }
  return upload(factors.to(positions_.scalar_type()), positions_.device());
}

Tokens Transformer::run_blocks(Tokens tokens, const Pass& pass, const HeadsHook& hook) const {
  return run_blocks(std::move(tokens), pass, hook, Wanted::all_tokens);
}

at::Tensor Transformer::final_class_token(Tokens tokens, const Pass& pass) const {
  return final_norm(run_blocks(std::move(tokens), pass, {}, Wanted::class_token)).values.select(1, 0);
}

Tokens Transformer::run_blocks(Tokens tokens, const Pass& pass, const HeadsHook& hook, Wanted at_the_end) const {
  if (auto* inspection = Inspection::current();
      inspection != nullptr && (inspection->request.keeps_attention || inspection->request.keeps_last_heads)) {
    inspection->as_grid = [grid = Tokens{{}, tokens.rows, tokens.columns}](const at::Tensor& by_token) {
      return grid.as_grid(by_token);
    };
  }
  const bool drops_branches =
      pass.is_training && pass.has_dropout && stochastic_depth_ > 0 && positions_.requires_grad();
  const auto factors = drops_branches ? branch_factors(tokens.values.size(0), pass) : at::Tensor();
  const auto add_branch = [&](int branch, const at::Tensor& output, const at::Tensor& layer_scale) {
    auto scale = layer_scale;
    if (drops_branches) scale = scale.defined() ? scale * factors[branch] : factors[branch];
    tokens.values = scale.defined() ? at::addcmul(tokens.values, output, scale) : tokens.values + output;
  };
  for (int index = 0; index < shape_.depth; ++index) {
    const auto& block = blocks_[index];
    const auto wanted = index + 1 == shape_.depth ? at_the_end : Wanted::all_tokens;
    const auto attended = attend(index, tokens, hook, wanted);
    if (wanted == Wanted::class_token) tokens.values = tokens.values.narrow(1, 0, 1);
    add_branch(2 * index, attended, block.attention_scale);
    const auto hidden =
        project(normalise(tokens.values, block.mlp_norm), block.expand.weight, block.expand.bias, tokens.compute_type);
    add_branch((2 * index) + 1,
               project(at::gelu(hidden), block.contract.weight, block.contract.bias, tokens.compute_type),
               block.mlp_scale);
  }
  return tokens;
}

Tokens Transformer::final_norm(Tokens tokens) const {
  tokens.values = normalise(tokens.values, final_norm_);
  return tokens;
}

}  // namespace wsol
