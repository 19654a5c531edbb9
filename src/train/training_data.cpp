#include "wsol/train/training_data.hpp"

#include <algorithm>
#include <array>

#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/random.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/train/run_folder.hpp"

namespace wsol {
namespace {

Split open_val(const TrainConfig& config, int side, const Communicator& group) {
  const auto val = open_split(config.data, {"val", side}, group);
  if (val.truth_kind() == TruthKind::none) throw InputError("{}'s val split has no boxes or masks", val.dataset());
  return sample_per_class(val, config.num_val_sample_per_class, config.seed);
}

/// Every fifth image, in a random order within each class. Returns those that are left, then those held out.
std::array<std::vector<std::int64_t>, 2> hold_out_a_fifth(const Split& split, std::uint64_t seed) {
  if (split.size() < 2) throw InputError("training on val needs at least 2 images, so that one can be held out");
  auto order = RandomStream(seed, "held out").permutation(split.size());
  std::ranges::stable_sort(order, {}, [&](std::int64_t image) { return split.label(image); });
  std::array<std::vector<std::int64_t>, 2> parts;
  for (std::size_t place = 0; place < order.size(); ++place) parts[place % 5 == 0 ? 1 : 0].push_back(order[place]);
  for (auto& part : parts) std::ranges::sort(part);
  return parts;
}

TruthMask filled_boxes(const std::vector<Box>& boxes) {
  TruthMask mask(map_pixels, mask_background);
  for (const auto& box : boxes) {
    for (int y = std::max(box.y0, 0); y <= std::min(box.y1, map_side - 1); ++y) {
      for (int x = std::max(box.x0, 0); x <= std::min(box.x1, map_side - 1); ++x)
        mask[(y * map_side) + x] = mask_foreground;
    }
  }
  return mask;
}

/// Nothing if the root sees no such file. Collective.
RunInputs::Fingerprint fingerprint_of_file(const fs::path& file, const Communicator& group) {
  if (std::error_code absent; !group.any(group.is_root() && fs::is_regular_file(file, absent))) return std::nullopt;
  std::uint64_t sum = 0;
  group.on_root([&] { sum = weights_fingerprint(read_safetensors(file, {})); });
  group.broadcast(std::as_writable_bytes(std::span(&sum, 1)));
  return sum;
}

}  // namespace

TrainingData open_training_data(const TrainConfig& config, const Communicator& group) {
  if (!find_method(config.model.wsol_method).trains_on_truth) {
    return {open_split(config.data, {"train", config.resize_size, config.proxy_training_set}, group),
            open_val(config, config.extraction.side(config.model), group)};
  }
  // Pixels stored already resized serve one size only, and val is read at two here.
  auto any_size = config;
  any_size.data.storage = "original";
  const auto val = open_val(any_size, config.extraction.side(config.model), group);
  const auto [kept, held_out] = hold_out_a_fifth(val, config.seed);
  return {val.select(kept), val.select(held_out)};
}

RunInputs inputs_of(const TrainConfig& config, const TrainingData& data, const Communicator& group) {
  fs::path weights = config.pretrained ? config.pretrained_path : "";
  if (!config.init_from.empty()) group.on_root([&] { weights = checkpoint_of(config.init_from); });
  return {.train_lists = data.train.fingerprint(),
          .val_lists = data.val.fingerprint(),
          .train_images = data.train.image_fingerprint(),
          .val_images = data.val.image_fingerprint(),
          .class_count = data.train.class_count(),
          .initial_weights = fingerprint_of_file(weights, group)};
}

Settings input_settings(const TrainConfig& config) {
  auto data = config.data;
  Flags flags;
  data.add_flags(flags);
  const bool trains_on_val = find_method(config.model.wsol_method).trains_on_truth;
  const bool draws_images = trains_on_val || config.num_val_sample_per_class > 0;
  return overlay({{"trains_on_val", fmt::to_string(trains_on_val)},
                  {"proxy_training_set", fmt::to_string(config.proxy_training_set)},
                  {"num_val_sample_per_class", fmt::to_string(config.num_val_sample_per_class)},
                  {"seed", draws_images ? fmt::to_string(config.seed) : ""},
                  {"init_from", config.init_from},
                  {"pretrained_path", config.pretrained ? config.pretrained_path : ""}},
                 flags.values());
}

void draw_truth(const Split& split, const View& view, const LoaderOptions& sizes, std::span<std::uint8_t> truth) {
  const auto mask =
      split.truth_kind() == TruthKind::masks ? split.mask(view.image) : filled_boxes(split.boxes(view.image));
  const auto on_map = [&](int resized) { return ((2 * resized) + 1) * map_side / (2 * sizes.resize_size); };
  for (int y = 0; y < sizes.crop_size; ++y) {
    for (int x = 0; x < sizes.crop_size; ++x) {
      const int column = view.left + (view.is_flipped ? sizes.crop_size - 1 - x : x);
      truth[(y * sizes.crop_size) + x] = mask[(on_map(view.top + y) * map_side) + on_map(column)];
    }
  }
}

}  // namespace wsol
