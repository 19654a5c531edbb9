#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

#include "wsol/models/transformer.hpp"

/// Maps from a frozen transformer, with no gradient: which patches the class token attends to, and which are alike.
/// Tensors on the grid of patches are N x C x rows x columns, and at least fp32.
namespace wsol {

struct Patches {
  at::Tensor attention;    ///< The class token's in the last block, averaged over the heads.
  at::Tensor keys;         ///< That block's, with the heads joined.
  at::Tensor tokens;       ///< After the final norm.
  at::Tensor class_token;  ///< N x width, likewise.
};

/// The first two members. `as_grid` is as Tokens::as_grid.
Patches patches_of(const Heads& last_block, const std::function<at::Tensor(const at::Tensor&)>& as_grid);
Patches read_patches(const Transformer& trunk, const at::Tensor& images);

/// `steps` times over, gives each patch the mean of the maps over the patches whose keys are like its own.
at::Tensor propagate(const at::Tensor& maps, const at::Tensor& keys, int steps);

/// One image's map, for which nothing is fitted: the root of the attention, propagated once.
at::Tensor seed_maps(const Patches& patches);

/// In float64: 1 where a map, min-maxed and cut to 8 bits, is above its Otsu level as OpenCV finds that, and else 0.
at::Tensor above_otsu(const at::Tensor& maps);

/// Ridge regression from a patch's features to targets, by way of sums that can be added over images and ranks. Sums
/// are float64, and are of the features with a 1 after them.
namespace ridge {

/// N x patches x (C + 1), of features on the grid.
at::Tensor rows_of(const at::Tensor& features);
/// (C + 1) x (C + 1): the sum of each row's outer product.
at::Tensor moments(const at::Tensor& rows);
/// N x (C + 1): the sum of each image's rows, weighted by its N x 1 x rows x columns target.
at::Tensor target_sums(const at::Tensor& rows, const at::Tensor& target);
/// K x (C + 1) weights, the last being the bias, for K rows of summed target_sums. The penalty is the features' mean
/// variance. It is solved on the CPU, and returned there.
at::Tensor solve(const at::Tensor& moments, const at::Tensor& target_sums);
/// N x K x rows x columns. `weights` must be on the features' device.
at::Tensor apply(const at::Tensor& weights, const at::Tensor& features);

}  // namespace ridge
}  // namespace wsol
