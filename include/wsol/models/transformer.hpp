#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "wsol/models/pass.hpp"
#include "wsol/models/scope.hpp"

namespace wsol {

/// The class token, the patches row by row, and then any tokens that a method has added.
struct Tokens {
  at::Tensor values;  ///< N x tokens x width. At least fp32, since every block adds to it.
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  at::ScalarType compute_type = at::kFloat;

  /// The patches of N x tokens x C, as N x C x rows x columns.
  at::Tensor as_grid(const at::Tensor& by_token) const;
  /// In the compute type, as a convolution takes them.
  at::Tensor patches() const { return as_grid(values).to(compute_type).contiguous(at::MemoryFormat::ChannelsLast); }
};

/// One block's queries, keys and values, each N x heads x tokens x channels.
struct Heads {
  at::Tensor queries;
  at::Tensor keys;
  at::Tensor values;

  /// N x heads x tokens: one token's scaled attention logits, at least fp32.
  at::Tensor logits_of(std::int64_t token) const;
};

/// A vision transformer's trunk, under timm's names.
class Transformer {
 public:
  struct Shape {
    std::int64_t width;
    std::int64_t heads;
    int depth = 12;
    std::int64_t patch_size = 16;
    std::int64_t position_side = 14;  ///< Of the grid that the position embedding was learnt on.
    bool has_layer_scale = false;
    // These hold until pretrained weights state others.
    double norm_epsilon = 1e-6;
    std::array<double, 3> input_mean{0.485, 0.456, 0.406};
    std::array<double, 3> input_deviation{0.229, 0.224, 0.225};
  };
  /// Called in each block before its attention is applied. It may replace the values.
  using HeadsHook = std::function<void(int block, Heads& heads)>;

  /// Block l of L drops each branch of each sample with probability `stochastic_depth` * l / (L - 1).
  Transformer(const Scope& scope, const Shape& shape, double stochastic_depth);

  const Shape& shape() const { return shape_; }

  /// `images` are normalised as Inputs has them. For another grid than they were learnt on, positions are resampled
  /// bicubically: to that size, or by the factor (side + `position_offset`) / position_side if the offset is not 0.
  Tokens embed(const at::Tensor& images, double position_offset = 0) const;
  /// `values` with the grid and the compute type of `images`.
  Tokens as_tokens(at::Tensor values, const at::Tensor& images) const {
    return {std::move(values), images.size(2) / shape_.patch_size, images.size(3) / shape_.patch_size,
            images.scalar_type()};
  }
  Tokens run_blocks(Tokens tokens, const Pass& pass, const HeadsHook& hook = {}) const;
  Tokens final_norm(Tokens tokens) const;
  /// N x width: the class token after both of those, for which the last block need not update the patches.
  at::Tensor final_class_token(Tokens tokens, const Pass& pass) const;

 private:
  enum class Wanted { all_tokens, class_token };
  struct Affine {
    at::Tensor weight;
    at::Tensor bias;
  };
  struct Block {
    Affine attention_norm;
    Affine to_heads;
    Affine from_heads;
    at::Tensor attention_scale;
    Affine mlp_norm;
    Affine expand;
    Affine contract;
    at::Tensor mlp_scale;
  };

  at::Tensor positions(std::int64_t rows, std::int64_t columns, double offset) const;
  at::Tensor normalise(const at::Tensor& values, const Affine& norm) const;
  at::Tensor attend(int index, const Tokens& tokens, const HeadsHook& hook, Wanted wanted) const;
  Tokens run_blocks(Tokens tokens, const Pass& pass, const HeadsHook& hook, Wanted at_the_end) const;
  at::Tensor branch_factors(std::int64_t samples, const Pass& pass) const;

  Shape shape_;
  double stochastic_depth_;
  // Buffers, so that a checkpoint carries the values that the pretrained weights came with.
  at::Tensor input_mean_;
  at::Tensor input_deviation_;
  at::Tensor norm_epsilon_;
  /// The epsilon as read at some version of its tensor, since reading it makes the host wait for the device.
  mutable std::optional<std::pair<std::uint32_t, double>> known_epsilon_;
  at::Tensor imagenet_statistics_;
  at::Tensor class_token_;
  at::Tensor positions_;
  Affine patch_embedding_;
  std::vector<Block> blocks_;
  Affine final_norm_;
};

}  // namespace wsol
