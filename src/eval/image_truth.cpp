#include "image_truth.hpp"

#include <algorithm>

#include "wsol/core/error.hpp"

namespace wsol {
namespace {

struct ClassTruth {
  std::vector<Box> boxes;
  std::vector<ExactBox> exact_boxes;
  TruthMask mask;
};

}  // namespace

void require_truth_for(const Extras& extras, const Split& split) {
  if (extras.has(Extra::corloc) && split.truth_kind() != TruthKind::boxes) {
    throw InputError("--scores corloc needs boxes, and {} {} has none", split.dataset(), split.name());
  }
  if (extras.has_seeds() && !split.has_class_masks()) {
    throw InputError(
        "seed mIoU needs class masks, and {} {} has none; make its lists with wsol_data lists --class_masks",
        split.dataset(), split.name());
  }
}

void score_image(const Split& split, std::int64_t image, const ClassMaps& maps, const MapBatch& batch,
                 std::int64_t place, std::span<Evaluator> evaluators) {
  const bool has_extras = !evaluators.front().extras().empty();
  const bool has_boxes = split.truth_kind() == TruthKind::boxes;
  const auto labels = split.labels(image);
  std::vector<ClassTruth> truths(maps.size());
  std::vector<Sample> samples;
  for (const auto& map : maps) {
    auto& [boxes, exact_boxes, mask] = truths[samples.size()];
    auto role = Sample::Role::scored;
    if (std::ranges::count(labels, map.label) == 0) {
      role = Sample::Role::rival;
    } else if (!has_boxes) {
      mask = split.mask(image, map.label);
    } else {
      boxes = split.boxes(image, map.label);
      if (has_extras) exact_boxes = split.exact_boxes(image, map.label);
      if (boxes.empty()) role = Sample::Role::without_truth;
    }
    samples.push_back(
        {.id = split.id(image),
         .label = map.label,
         .map = map.values,
         .height = map.height,
         .width = map.width,
         .boxes = boxes,
         .mask = mask,
         .ranked_labels = batch.ranked_labels.empty() ? std::span<const int>() : batch.ranked_labels[place],
         .exact_boxes = exact_boxes,
         .role = role,
         .significant_bits = map.significant_bits});
  }
  const auto class_mask = has_extras && split.has_class_masks() ? std::optional(split.class_mask(image)) : std::nullopt;
  const auto [width, height] = split.image_size(image);
  const ImageSample whole{samples,
                          {height, width},
                          class_mask ? &*class_mask : nullptr,
                          batch.class_scores.empty() ? std::span<const float>() : batch.class_scores[place]};
  for (auto& evaluator : evaluators) evaluator.add(whole);
}

}  // namespace wsol
