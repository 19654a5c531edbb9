#include "components.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "vector_loops.hpp"

namespace wsol {
namespace {

Extent hull(Extent a, Extent b) {
  return {std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right), std::max(a.bottom, b.bottom)};
}

void sort_highest_first(const std::vector<Basins::Link>& links, std::vector<Basins::Link>& sorted) {
  std::array<int, 256> links_at_level{};
  for (const auto& link : links) ++links_at_level[link.level];
  std::array<int, 256> next_place;
  std::exclusive_scan(links_at_level.rbegin(), links_at_level.rend(), next_place.rbegin(), 0);
  sorted.resize(links.size());
  for (const auto& link : links) {
    sorted[next_place[link.level]] = link;
    ++next_place[link.level];
  }
}

}  // namespace

int Components::root_of(int basin) {
  while (groups_[basin].parent != basin) {
    const int grandparent = groups_[groups_[basin].parent].parent;
    groups_[basin].parent = grandparent;  // Halves the path for the next search.
    basin = grandparent;
  }
  return basin;
}

void Components::record_above(int level, int root, Side side) {
  auto& group = groups_[root];
  const auto* rows = &basins_.profiles[root].highest[Profile::first_row];
  const auto* columns = &basins_.profiles[root].highest[Profile::first_column];
  if (side == Side::background) {
    // From the level at which it reaches a border, it is no hole.
    const int at_border = std::max({rows[0], rows[map_side - 1], columns[0], columns[map_side - 1]});
    level = std::max(level, at_border);
  }
  const int levels = group.level - level;
  if (levels <= 0) return;
  if (std::ssize(extents_) < extent_count_ + levels + vector_loops::overrun) {
    extents_.resize((2 * extents_.size()) + levels + vector_loops::overrun);
  }
  stretches_.emplace_back(level + 1, levels, extent_count_);
  auto* extents = &extents_[extent_count_];
  extent_count_ += levels;

  // A component is connected, so its profile only falls on the way out. Each step marks the level that reaches it.
  auto extent = group.extent;
  std::fill_n(extents, levels, extent);
  const auto extent_at = [&](int reaching_level) -> Extent& { return extents[reaching_level - level - 1]; };
  for (int x = extent.left - 1; columns[x] > level; --x) extent_at(columns[x]).left = x;
  for (int x = extent.right + 1; columns[x] > level; ++x) extent_at(columns[x]).right = x;
  for (int y = extent.top - 1; rows[y] > level; --y) extent_at(rows[y]).top = y;
  for (int y = extent.bottom + 1; rows[y] > level; ++y) extent_at(rows[y]).bottom = y;
  const int extra_row = side == Side::foreground ? 1 : 0;
  for (int i = levels - 1; i >= 0; --i) {
    extent = hull(extent, extents[i]);
    extents[i] = Extent(extent.left, extent.top, extent.right, extent.bottom - extra_row);
  }
  group.extent = extent;
  group.level = level;
}

void Components::find(const Relief& relief, Side side) {
  basins_.divide(relief, side);
  stretches_.clear();
  extent_count_ = 0;
  groups_.clear();
  for (const auto& [level, column, row] : basins_.summits) {
    groups_.emplace_back(groups_.size(), level, Extent{column, row, column, row});
  }
  sort_highest_first(basins_.links, sorted_links_);
  for (const auto& link : sorted_links_) {
    const auto [kept, absorbed] = std::minmax({root_of(link.one), root_of(link.other)});
    if (kept == absorbed) continue;
    record_above(link.level, kept, side);
    record_above(link.level, absorbed, side);
    groups_[absorbed].parent = kept;
    groups_[kept].level = link.level;
    groups_[kept].extent = hull(groups_[kept].extent, groups_[absorbed].extent);
    auto* __restrict highest = basins_.profiles[kept].highest.data();
    const auto* __restrict other = basins_.profiles[absorbed].highest.data();
#pragma GCC ivdep
    for (std::size_t i = 0; i < sizeof(Profile); ++i) highest[i] = std::max(highest[i], other[i]);
  }
  record_above(0, 0, side);  // All basins have merged into the first by now.
}

}  // namespace wsol
