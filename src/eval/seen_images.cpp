#include "wsol/eval/seen_images.hpp"

#include "wsol/core/error.hpp"
#include "wsol/metrics/result.hpp"

namespace wsol {
namespace {

std::vector<std::int64_t> images_with_use(const Provenance& model, const Split& split, ImageUse use) {
  std::vector<std::int64_t> images;
  for (std::int64_t image = 0; image < split.size(); ++image) {
    if (use_of(model, split, image) == use) images.push_back(image);
  }
  return images;
}

}  // namespace

ImagesUsed images_used(const Split& split) {
  ImagesUsed used{split.name(), split.fingerprint(), split.image_fingerprint()};
  if (split.truth_kind() == TruthKind::masks) used.mask_rule = mask_rule_in(split.origin().settings());
  if (!used.images) return used;
  std::vector<std::uint64_t> contents(split.size());
  for (std::int64_t image = 0; image < split.size(); ++image) contents[image] = split.content(image).value();
  used.contents = ImageContents(std::move(contents));
  return used;
}

ImageUse use_of(const Provenance& model, const Split& split, std::int64_t image) {
  const auto content = split.content(image);
  const auto is_among = [&](const ImagesUsed& used) {
    if (!content || !used.contents.contains(*content)) return false;
    return used.split == split.name() || !split.is_official() || model.flag("dataset_name") != split.dataset();
  };
  if (is_among(model.trained_on)) return ImageUse::trained_on;
  return is_among(model.chosen_on) ? ImageUse::chosen_on : ImageUse::unseen;
}

void require_unseen(const Provenance& model, const Split& test) {
  for (const auto& [use, verb] : {std::pair{ImageUse::trained_on, "trained"}, {ImageUse::chosen_on, "chosen"}}) {
    const auto seen = images_with_use(model, test, use);
    if (seen.empty()) continue;
    throw InputError(
        "{} of the {} images of {} {} are, or are copies of, images that the model is {} on, the first being {}. Take "
        "them off the test lists, or train on lists without them; wsol_data lists keeps copies in one split",
        seen.size(), test.size(), test.dataset(), test.name(), verb, test.id(seen.front()));
  }
}

Split held_out_part(const Provenance& model, const Split& split) {
  if (model.trained_on.split != split.name() || images_with_use(model, split, ImageUse::trained_on).empty())
    return split;
  return split.select(images_with_use(model, split, ImageUse::chosen_on));
}

MapSet map_set_of(const Split& split, Settings source, const Provenance& model) {
  MapSet set{fmt::format("{}.{}", split.dataset(), split.name()), std::move(source), model};
  const auto pairs = split.by_class();
  for (std::int64_t pair = 0; pair < pairs.size(); ++pair) {
    set.maps.push_back({pairs.map_name(pair), pairs.label(pair), use_of(model, pairs, pair)});
  }
  return set;
}

}  // namespace wsol
