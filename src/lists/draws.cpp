#include <algorithm>
#include <map>

#include "wsol/core/random.hpp"
#include "wsol/lists/lists.hpp"

namespace wsol {

std::vector<std::int64_t> draw_per_class(std::span<const std::int32_t> labels, std::uint64_t seed,
                                         std::string_view purpose,
                                         const std::function<std::int64_t(int, std::int64_t)>& quota) {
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

std::vector<std::int64_t> draw_proxy(std::span<const std::int32_t> labels) {
  return draw_per_class(labels, 0, "proxy", [](int /*label*/, std::int64_t images) { return (images + 9) / 10; });
}

}  // namespace wsol
