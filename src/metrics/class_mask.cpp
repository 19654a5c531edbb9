#include "wsol/metrics/class_mask.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <set>

namespace wsol {

ClassMask ClassMask::of(std::span<const std::uint8_t> values, GridSize size) {
  ClassMask mask{size};
  while (!values.empty()) {
    const auto longest = values.first(std::min<std::size_t>(values.size(), length_of(std::numeric_limits<Run>::max())));
    const auto value = values.front();
    const auto length = std::ranges::find_if(longest, [&](auto other) { return other != value; }) - longest.begin();
    mask.runs.push_back((256 * length) + value);
    values = values.subspan(length);
  }
  return mask;
}

std::vector<std::uint8_t> ClassMask::values() const {
  std::vector<std::uint8_t> all;
  all.reserve(size.pixels());
  for (const auto run : runs) all.insert(all.end(), length_of(run), value_of(run));
  return all;
}

std::vector<int> ClassMask::labels() const {
  std::set<int> found;
  for (const auto run : runs) {
    if (value_of(run) != mask_background && value_of(run) != mask_ignored) found.insert(value_of(run) - 1);
  }
  return {found.begin(), found.end()};
}

TruthMask ClassMask::on_map_grid(std::optional<int> label) const {
  const auto all = values();
  const auto columns = nearest_sources(size.width, map_side);
  std::array<std::uint8_t, 256> kinds;
  for (int value = 0; value < mask_ignored; ++value) {
    kinds[value] = (label ? value == *label + 1 : value != mask_background) ? mask_foreground : mask_background;
  }
  kinds[mask_ignored] = mask_ignored;
  TruthMask mask(map_pixels);
  auto* pixel = mask.data();
  for (const std::int64_t row : nearest_sources(size.height, map_side)) {
    const auto* of_row = &all[row * size.width];
    for (const int column : columns) *pixel++ = kinds[of_row[column]];
  }
  return mask;
}

}  // namespace wsol
