#include "frozen_trunk.hpp"

#include <ATen/ATen.h>

#include "wsol/models/architectures.hpp"
#include "wsol/models/published.hpp"

namespace wsol {

FrozenTrunk::FrozenTrunk(std::string architecture, const std::string& weights, const Device& device,
                         const Communicator& group)
    : architecture_(std::move(architecture)),
      location_(weights.empty() ? find_architecture(architecture_).weights : weights),
      device_(torch_device(device)),
      backbone_(make_backbone(architecture_, {.weights = &weights_, .options = device_, .role = Role::buffer}, {})) {
  if (location_.empty()) return;
  auto published = read_published_weights(location_, group);
  if (published.metadata.contains("class_count")) {  // A checkpoint, of which only the trunk is wanted.
    std::erase_if(published.tensors, [&](const auto& tensor) {
      return std::ranges::count(weights_, tensor.first, &Weight::pretrained_name) == 0;
    });
  }
  load_pretrained(weights_, published);
  fingerprint_ = weights_fingerprint(published);
  if (fs::exists(location_)) location_ = fs::absolute(location_);
}

at::Tensor Refiner::refine(const at::Tensor& maps, const at::Tensor& images) const {
  constexpr int steps = 3;
  const auto side = images.size(2);
  const bool suits_trunk = side == map_side || (side > map_side && side % trunk_.shape().patch_size == 0);
  const auto seen = suits_trunk ? images : at::_upsample_bilinear2d_aa(images, {map_side, map_side}, false);
  const auto keys = trunk_.patches(seen).keys;
  const auto on_grid = at::upsample_bilinear2d(maps.relu().contiguous(), keys.sizes().slice(2), false);
  return propagate(on_grid.to(keys.scalar_type()), keys, steps);
}

Settings Refiner::description() const {
  Settings flags{{"refine", trunk_.architecture()}, {"refine_checksum", hexadecimal(trunk_.fingerprint())}};
  if (trunk_.location() != find_architecture(trunk_.architecture()).weights)
    flags["refine_weights"] = trunk_.location();
  return flags;
}

at::Tensor finite_on_host(const at::Tensor& values, std::string_view origin) {
  auto host = values.cpu().to(at::kDouble).contiguous();
  if (std::isfinite(host.sum().item<double>())) return host;
  throw Localizer::NotFinite(
      "the maps or logits of {} have a NaN or an infinity, so they cannot be used; its training has probably diverged",
      origin);
}

std::function<void(std::int64_t, ScoreMap&)> map_reader(at::Tensor maps, MapOptions options) {
  return [maps = std::move(maps), options](std::int64_t position, ScoreMap& map) {
    const auto area = maps.size(2) * maps.size(3);
    const std::span raw(maps.const_data_ptr<double>() + (position * area), area);
    normalize_map(raw, static_cast<int>(maps.size(2)), static_cast<int>(maps.size(3)),
                  options.normalization.value_or(Normalization::minmax), map, options.ivr_percentile);
  };
}

}  // namespace wsol
