#include <algorithm>

#include "wsol/core/log.hpp"
#include "wsol/lists/lists.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

Split sample_per_class(const Split& split, int per_class, std::uint64_t seed) {
  if (per_class == 0) return split;
  std::vector<std::int32_t> labels;
  std::vector<std::int64_t> image_of_label;
  for (std::int64_t image = 0; image < split.size(); ++image) {
    for (const int label : split.labels(image)) labels.push_back(label);
    image_of_label.resize(labels.size(), image);
  }
  int short_classes = 0;
  std::string example;
  auto drawn = draw_per_class(labels, seed, "sample per class", [&](int label, std::int64_t images) {
    if (images < per_class && short_classes++ == 0) example = fmt::format("class {} has only {}", label, images);
    return std::min<std::int64_t>(images, per_class);
  });
  for (auto& place : drawn) place = image_of_label[place];
  drawn.erase(std::ranges::unique(drawn).begin(), drawn.end());  // An image may be drawn for several of its classes.
  if (short_classes > 0) {
    log::warn("{} {} has fewer than {} images of {} class{} ({}); taking what there is, {} images in all",
              split.dataset(), split.name(), per_class, short_classes, short_classes == 1 ? "" : "es", example,
              drawn.size());
  }
  return split.select(std::move(drawn));
}

}  // namespace wsol
