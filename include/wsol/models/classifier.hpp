#pragma once

#include "wsol/models/scope.hpp"

namespace wsol {

/// The last layer of a head. Logits are linear in the features' global average, and a class's map is the same function
/// at each pixel, so only the maps that are asked for are computed. Results are at least fp32.
class Classifier {
 public:
  /// A fully connected layer. Its map is the channel mean of weight * features, with no bias.
  static Classifier linear(const Scope& scope, std::int64_t channels, std::int64_t classes);
  /// A 1x1 convolution. Its map is the convolution's channel.
  static Classifier convolution(const Scope& scope, std::int64_t channels, std::int64_t classes);
  /// A 3x3 convolution with padding 1, of the given tensors. Its map is the convolution's channel.
  static Classifier wide_convolution(at::Tensor weight, at::Tensor bias);

  /// N x classes.
  at::Tensor logits(const at::Tensor& features) const;
  /// N x 1 x H x W: each sample's map for its label.
  at::Tensor maps(const at::Tensor& features, const at::Tensor& labels) const;

 private:
  bool is_wide() const { return weight_.dim() == 4 && weight_.size(2) == 3; }
  at::Tensor wide_maps(const at::Tensor& pixels, const at::Tensor& labels, at::IntArrayRef grid) const;

  at::Tensor weight_;
  at::Tensor bias_;
};

}  // namespace wsol
