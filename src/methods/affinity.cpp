#include "wsol/methods/affinity.hpp"

#include <ATen/ATen.h>

#include "wsol/methods/losses.hpp"
#include "wsol/models/inspection.hpp"
#include "wsol/models/layers.hpp"
#include "wsol/models/probe.hpp"

namespace wsol {
namespace {

/// Of the softmax over the keys' cosines.
constexpr double affinity_temperature = 0.05;

at::Tensor by_patch(const at::Tensor& grid) { return grid.flatten(2).transpose(1, 2); }

at::Tensor on_grid_of(const at::Tensor& by_patch, const at::Tensor& grid) {
  return by_patch.transpose(1, 2).unflatten(2, grid.sizes().slice(2));
}

Patches read_at_once(const Transformer& trunk, const at::Tensor& images) {
  const auto embedded = trunk.embed(images);
  const auto as_grid = [&](const at::Tensor& by_token) { return embedded.as_grid(by_token); };
  Patches patches;
  const auto tokens = trunk.final_norm(trunk.run_blocks(embedded, {}, [&](int block, Heads& heads) {
    if (block + 1 == trunk.shape().depth) patches = patches_of(heads, as_grid);
  }));
  patches.tokens = as_grid(tokens.values);
  patches.class_token = tokens.values.select(1, 0);
  return patches;
}

}  // namespace

Patches patches_of(const Heads& last_block, const std::function<at::Tensor(const at::Tensor&)>& as_grid) {
  return {as_grid(last_block.logits_of(0).softmax(2).mean(1).unsqueeze(2)),
          as_grid(widen(last_block.keys).transpose(1, 2).flatten(2))};
}

Patches read_patches(const Transformer& trunk, const at::Tensor& images) {
  // A few images' activations stay in a processor's cache. An Inspection must see the whole batch in one pass.
  constexpr std::int64_t images_in_cache = 4;
  if (!images.is_cpu() || images.size(0) <= images_in_cache || Inspection::current() != nullptr) {
    return read_at_once(trunk, images);
  }
  std::vector<Patches> parts;
  for (const auto& some : images.split(images_in_cache)) parts.push_back(read_at_once(trunk, some));
  const auto joined = [&](at::Tensor Patches::* member) {
    std::vector<at::Tensor> tensors(parts.size());
    std::ranges::transform(parts, tensors.begin(), member);
    return at::cat(tensors);
  };
  return {joined(&Patches::attention), joined(&Patches::keys), joined(&Patches::tokens), joined(&Patches::class_token)};
}

at::Tensor propagate(const at::Tensor& maps, const at::Tensor& keys, int steps) {
  const auto rows = by_patch(keys).contiguous();
  const auto directions = rows / rows.norm(2, {2}, true).clamp_min(1e-12);
  const auto shares = (at::bmm(directions, directions.transpose(1, 2)) / affinity_temperature).softmax(2);
  auto values = by_patch(maps).contiguous();
  for (int step = 0; step < steps; ++step) values = at::bmm(shares, values);
  return on_grid_of(values, keys);
}

at::Tensor seed_maps(const Patches& patches) {
  return probe_output("affinity", propagate(patches.attention.sqrt(), patches.keys, 1));
}

at::Tensor above_otsu(const at::Tensor& maps) {
  constexpr std::int64_t levels = 256;
  // A NaN must not index the histogram. It still reaches whatever else is made of the same features.
  const auto grey = (min_max(maps.to(at::kDouble)) * (levels - 1)).nan_to_num(0).floor().flatten(1);
  const auto histogram =
      grey.new_zeros({grey.size(0), levels}).scatter_add_(1, grey.to(at::kLong), at::ones_like(grey));
  const auto darker = histogram.cumsum(1);
  const auto darker_sum = (histogram * at::arange(levels, grey.options())).cumsum(1);
  const auto count = static_cast<double>(grey.size(1));
  const auto variance_between =
      (grey.sum(1, true) * darker - darker_sum * count).square() / (darker * (count - darker)).clamp_min(1);
  return (grey > variance_between.argmax(1, true)).to(at::kDouble).view(maps.sizes());
}

namespace ridge {

at::Tensor rows_of(const at::Tensor& features) {
  return at::constant_pad_nd(by_patch(features).to(at::kDouble), {0, 1}, 1);
}

at::Tensor moments(const at::Tensor& rows) {
  const auto all = rows.flatten(0, 1);
  return at::mm(all.t(), all);
}

at::Tensor target_sums(const at::Tensor& rows, const at::Tensor& target) {
  return at::bmm(target.flatten(2), rows).squeeze(1);
}

at::Tensor solve(const at::Tensor& moments, const at::Tensor& target_sums) {
  const auto width = moments.size(0) - 1;
  const auto count = moments.cpu()[width][width].clamp_min(1);
  const auto products = moments.cpu().narrow(0, 0, width) / count;
  const auto targets = target_sums.cpu() / count;
  const auto mean = products.select(1, width);
  const auto target_mean = targets.select(1, width);
  const auto covariance = products.narrow(1, 0, width) - at::outer(mean, mean);
  const auto cross_covariance = targets.narrow(1, 0, width) - at::outer(target_mean, mean);
  const auto penalty = covariance.diagonal().mean().clamp_min(1e-12) * at::eye(width, at::kDouble);
  const auto weights = at::linalg_solve(covariance + penalty, cross_covariance.t()).t();
  return at::cat({weights, (target_mean - at::mv(weights, mean)).unsqueeze(1)}, 1);
}

at::Tensor apply(const at::Tensor& weights, const at::Tensor& features) {
  const auto own = weights.to(features.scalar_type());
  const auto width = features.size(1);
  return on_grid_of(at::linear(by_patch(features).contiguous(), own.narrow(1, 0, width), own.select(1, width)),
                    features);
}

}  // namespace ridge
}  // namespace wsol
