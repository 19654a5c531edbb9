#include "wsol/train/training_data.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "wsol/core/error.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/random.hpp"
#include "wsol/eval/seen_images.hpp"
#include "wsol/lists/benchmark.hpp"
#include "wsol/methods/registry.hpp"
#include "wsol/models/published.hpp"
#include "wsol/records/layout.hpp"

namespace wsol {
namespace {

Split open_val(const TrainConfig& config, int side, const Communicator& group) {
  const auto val = open_split(config.data, {"val", side}, group);
  if (val.truth_kind() == TruthKind::none && find_method(config.model.wsol_method).trains_on_truth) {
    throw InputError("{}'s val split has no boxes or masks, which {} learns from", val.dataset(),
                     config.model.wsol_method);
  }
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

Split with_labels_for(const MethodInfo& method, Split train) {
  if (method.takes_several_labels || !train.has_several_classes()) return train;
  std::vector<std::string> others;
  for (const auto& other : methods()) {
    if (other.takes_several_labels) others.push_back(other.name);
  }
  throw InputError(
      "--wsol_method {} needs one class an image, and those of {} have several. Use one of {} or a method in Python, "
      "or "
      "make the lists with --several_classes largest",
      method.name, train.dataset(), fmt::join(others, ", "));
}

bool draws_val(const TrainConfig& config) {
  return find_method(config.model.wsol_method).trains_on_truth || config.num_val_sample_per_class > 0;
}

/// Without the content unless the root sees the file, since a repository's would need the network. Collective.
StartingWeights starting_weights_of(const TrainConfig& config, const Communicator& group) {
  if (!config.pretrained && config.init_from.empty()) {
    return {find_method(config.model.wsol_method).file ? "those that the method file loads" : StartingWeights::seeded};
  }
  const auto name = config.pretrained ? config.pretrained_path : config.init_from.string();
  if (std::error_code absent; !group.any(group.is_root() && fs::exists(name, absent))) return {name};
  return as_starting_weights(
      name, config.pretrained ? read_published_weights(name, group) : open_checkpoint("--init_from", name, group).file);
}

/// Whether the run that the checkpoint lies in was tested on these very lists. Collective.
bool is_as_tested(const Checkpoint& checkpoint, const Split& test, const Communicator& group) {
  bool is_same = false;
  group.on_root([&] {
    const auto result = RunLayout{fs::path(checkpoint.file.origin).parent_path()}.result;
    is_same = fs::exists(result) && read_result(result).fingerprint == test.fingerprint();
  });
  return group.any(is_same);
}

}  // namespace

TrainingData open_training_data(const TrainConfig& config, const Communicator& group) {
  const auto& method = find_method(config.model.wsol_method);
  if (!method.trains_on_truth) {
    return {with_labels_for(method,
                            open_split(config.data, {"train", config.resize_size, config.proxy_training_set}, group)),
            open_val(config, config.extraction.side(config.model), group)};
  }
  // Pixels stored already resized serve one size only, and val is read at two here.
  auto any_size = config;
  any_size.data.storage = "original";
  const auto val = with_labels_for(method, open_val(any_size, config.extraction.side(config.model), group));
  const auto [kept, held_out] = hold_out_a_fifth(val, config.seed);
  return {val.select(kept), val.select(held_out)};
}

Provenance provenance_of(const TrainConfig& config, const TrainingData& data, const Communicator& group) {
  Provenance provenance{config.record(), images_used(data.train), images_used(data.val), data.train.class_count(),
                        starting_weights_of(config, group)};
  provenance.trained_on.is_drawn_by_seed = find_method(config.model.wsol_method).trains_on_truth;
  provenance.chosen_on.is_drawn_by_seed = draws_val(config);
  if (data.train.has_several_classes()) provenance.course["labels"] = "several";
  return provenance;
}

Split open_test_split(const TrainConfig& config, const TrainingData& data, const Provenance& run,
                      const Communicator& group) {
  const auto test = open_split(config.data, {"test", config.extraction.side(config.model)}, group);
  require_unseen(run, test);
  // An official split may share copies with the others, but never the very same file.
  std::unordered_set<std::string_view> ids;
  for (std::int64_t image = 0; image < test.size(); ++image) ids.insert(test.id(image));
  for (const auto& split : {data.train, data.val}) {
    for (std::int64_t image = 0; image < split.size(); ++image) {
      if (!ids.contains(split.id(image))) continue;
      throw InputError("{} is in both the {} and the test lists of {}; take it off one", split.id(image), split.name(),
                       test.dataset());
    }
  }
  return test;
}

void confirm_training_data(Checkpoint& checkpoint, const DataOptions& data, const std::string& split,
                           const Communicator& group) {
  auto& stored = checkpoint.provenance;
  const auto dataset = canonical_dataset_name(data);
  const bool trains_on_val = stored.trained_on.split == "val";
  if (!stored.stage || stored.flag("dataset_name") != dataset || (find_benchmark(dataset) != nullptr && !trains_on_val))
    return;
  const bool lacks_contents = !stored.trained_on.contents.is_known();
  const bool lacks_names = checkpoint.class_names.empty() && !trains_on_val;
  if (!lacks_contents && !lacks_names) return;

  TrainConfig config;
  Flags flags;
  config.add_flags(flags);
  flags.apply_known(checkpoint.settings);
  config.data = data;
  config.data.storage = DataOptions().storage;
  flags.apply(mask_rule_in(checkpoint.settings));
  config.pretrained = false;
  config.init_from.clear();
  Provenance today;
  try {
    today = provenance_of(config, open_training_data(config, group), group);
  } catch (const InputError& error) {
    // Its training images are not here. Their lists may be.
    if (trains_on_val || !group.any(has_split(data, "train"))) {
      log::warn("{} cannot be compared with the data that it was trained on: {}", checkpoint.file.origin, error.what());
      return;
    }
    today.trained_on =
        images_used(read_split(config.data, {.name = "train", .proxy = config.proxy_training_set}, group));
  }
  const auto has_changed = [](const ImagesUsed& before, const ImagesUsed& now) {
    return now.lists && before.lists != now.lists;
  };
  if (!has_changed(stored.trained_on, today.trained_on) && !has_changed(stored.chosen_on, today.chosen_on)) {
    if (lacks_contents) stored.trained_on.contents = today.trained_on.contents;
    if (lacks_contents) stored.chosen_on.contents = today.chosen_on.contents;
  } else if (!is_as_tested(checkpoint, read_split(data, {split}, group), group)) {
    throw InputError(
        "the train or val lists of {} have changed since {} was trained, and it does not record {}. Name the lists "
        "that it was trained on with --metadata_root, or train again",
        dataset, checkpoint.file.origin,
        lacks_names ? "its classes' names, so its labels may now mean other classes"
                    : "its images, which may now be among those to score");
  }
}

Settings input_settings(const TrainConfig& config) {
  auto copy = config;
  Flags flags;
  copy.add_flags(flags);
  auto settings = flags.values();
  std::erase_if(settings, [&](const auto& flag) { return flags.role_of(flag.first) != FlagRole::data; });
  return overlay({{"trains_on_val", fmt::to_string(find_method(config.model.wsol_method).trains_on_truth)},
                  {"seed", draws_val(config) ? fmt::to_string(config.seed) : ""},
                  {"init_from", config.init_from},
                  {"pretrained_path", config.pretrained ? config.pretrained_path : ""}},
                 settings);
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
