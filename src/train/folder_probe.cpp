#include "wsol/train/folder_probe.hpp"

#include <ATen/ATen.h>

#include <numeric>

#include "frozen_trunk.hpp"
#include "wsol/train/inputs.hpp"

namespace wsol {

struct FolderProbe::State {
  FrozenTrunk trunk;
  LocalizerOptions options;
  int side;
  at::Tensor moments = at::zeros({trunk.shape().width + 1, trunk.shape().width + 1}, at::kDouble);
  at::Tensor object_sums = at::zeros({1, trunk.shape().width + 1}, at::kDouble);
  at::Tensor weights;

  static Weights as_stored(const Patches& patches) {
    return {{.name = "attention", .value = patches.attention}, {.name = "keys", .value = patches.keys}};
  }

  at::Tensor images(std::span<const std::uint8_t> pixels) const {
    return normalised_images(pixels, side, trunk.device());
  }

  std::optional<Patches> read_kept(std::span<const std::uint8_t> pixels, const fs::path& kept) const {
    const auto count = std::ssize(pixels) / (3 * side * side);
    const auto grid = side / trunk.shape().patch_size;
    Patches patches{at::empty({count, 1, grid, grid}, trunk.device()),
                    at::empty({count, trunk.shape().width, grid, grid}, trunk.device())};
    try {
      load_weights(as_stored(patches), read_safetensors(kept, {}));
    } catch (const InputError&) {
      return std::nullopt;  // It was never written, is on another node, or is damaged.
    }
    return patches;
  }
};

FolderProbe::FolderProbe(const std::string& architecture, const std::string& weights, const LocalizerOptions& options,
                         const Communicator& group) {
  ModelConfig network;
  network.architecture = architecture;
  options.extraction.check(network);
  state_ = std::make_unique<State>(FrozenTrunk(architecture, weights, options.device, group), options,
                                   options.extraction.side(network));
}

FolderProbe::~FolderProbe() = default;

int FolderProbe::side() const { return state_->side; }

Settings FolderProbe::description() const {
  return overlay({{"wsol_method", "probe"},
                  {"architecture", state_->trunk.architecture()},
                  {"pretrained_path", state_->trunk.location()}},
                 provenance().map_flags);
}

Provenance FolderProbe::provenance() const {
  Provenance provenance{.weights = state_->trunk.fingerprint(),
                        .map_flags = {{"self_fitted", state_->trunk.architecture()}}};
  if (side() != map_side) provenance.map_flags["eval_size"] = fmt::to_string(side());
  if (state_->options.refiner) provenance.map_flags.merge(state_->options.refiner->description());
  return provenance;
}

void FolderProbe::gather(std::span<const std::uint8_t> pixels, const std::vector<std::int64_t>& places,
                         const fs::path& kept) {
  if (places.empty()) return;
  auto patches = state_->read_kept(pixels, kept);
  if (!patches) {
    const auto fresh = state_->trunk.patches(state_->images(pixels));
    patches = {fresh.attention.contiguous(), fresh.keys.contiguous()};  // Laid out as when read, to round alike.
    Safetensors file;
    store_weights(State::as_stored(*patches), file);
    write_safetensors(kept, file);
  }
  const auto chosen = upload(at::tensor(places), state_->trunk.device());
  const auto rows = ridge::rows_of(patches->keys.index_select(0, chosen));
  const auto is_object = above_otsu(seed_maps(*patches)).index_select(0, chosen);
  state_->moments += ridge::moments(rows).cpu();
  state_->object_sums += ridge::target_sums(rows, is_object).sum(0, true).cpu();
}

void FolderProbe::solve(const Communicator& group) {
  for (const auto& sums : {state_->moments, state_->object_sums}) {
    group.all_reduce(std::span(sums.data_ptr<double>(), sums.numel()));
  }
  state_->weights = upload(ridge::solve(state_->moments, state_->object_sums), state_->trunk.device());
}

Localization FolderProbe::localize(std::span<const std::uint8_t> pixels, const fs::path& kept) const {
  const auto patches = state_->read_kept(pixels, kept);
  const auto keys = patches ? patches->keys : state_->trunk.patches(state_->images(pixels)).keys;
  auto maps = ridge::apply(state_->weights, keys).clamp(0, 1);
  if (const auto& refiner = state_->options.refiner) maps = refiner->refine(maps, state_->images(pixels));
  Localization found;
  found.read_map = map_reader(finite_on_host(maps, "the probe"), state_->options.maps);
  found.labels.resize(maps.size(0));
  found.images.resize(maps.size(0));
  std::iota(found.images.begin(), found.images.end(), 0);
  return found;
}

}  // namespace wsol
