#include <algorithm>
#include <map>

#include "wsol/core/log.hpp"
#include "wsol/core/random.hpp"
#include "wsol/data/lists.hpp"
#include "wsol/data/split.hpp"

namespace wsol {
namespace {

/// `quota(label, images)` of each class, in list order. A class's draw does not depend on the other classes.
template <typename Quota>
std::vector<std::int64_t> draw(std::span<const std::int32_t> labels, std::uint64_t seed, std::string_view purpose,
                               Quota quota) {
  std::map<int, std::vector<std::int64_t>> classes;
  for (std::int64_t image = 0; image < std::ssize(labels); ++image) classes[labels[image]].push_back(image);
  std::vector<std::int64_t> drawn;
  for (const auto& [label, images] : classes) {
    auto order = RandomStream(seed, purpose, {label}).permutation(std::ssize(images));
    order.resize(quota(label, std::ssize(images)));
    for (const auto place : order) drawn.push_back(images[place]);
  }
  std::ranges::sort(drawn);
  return drawn;
}

}  // namespace

std::vector<std::int64_t> draw_proxy(std::span<const std::int32_t> labels) {
  return draw(labels, 0, "proxy", [](int /*label*/, std::int64_t images) { return (images + 9) / 10; });
}

Split sample_per_class(const Split& split, int per_class, std::uint64_t seed) {
  if (per_class == 0) return split;
  std::vector<std::int32_t> labels(split.size());
  for (std::int64_t image = 0; image < split.size(); ++image) labels[image] = split.label(image);
  int short_classes = 0;
  std::string example;
  auto drawn = draw(labels, seed, "sample per class", [&](int label, std::int64_t images) {
    if (images < per_class && short_classes++ == 0) example = fmt::format("class {} has only {}", label, images);
    return std::min<std::int64_t>(images, per_class);
  });
  if (short_classes > 0) {
    log::warn("{} {} has fewer than {} images of {} class{} ({}); taking what there is, {} images in all",
              split.dataset(), split.name(), per_class, short_classes, short_classes == 1 ? "" : "es", example,
              drawn.size());
  }
  return split.select(std::move(drawn));
}

}  // namespace wsol
