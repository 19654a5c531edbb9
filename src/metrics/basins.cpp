#include "basins.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "vector_loops.hpp"

namespace wsol {
namespace {

constexpr int most_peaks = (map_side / 2) + 2;
constexpr int no_basin = -1;

/// A line's peaks as one side sees them. Peak i has segment i around it.
class Peaks {
 public:
  Peaks(const Relief& relief, int line, Side side)
      : levels_(relief.line(line)),
        columns_(&relief.turns[line].columns[side == Side::foreground ? 2 : 1]),
        count_((relief.turns[line].count / 2) - (side == Side::foreground ? 1 : 0)),
        flip_(static_cast<std::uint8_t>(side)) {}

  int count() const { return count_; }
  std::uint8_t column(int peak) const { return columns_[2 * peak]; }
  std::uint8_t first(int peak) const { return columns_[(2 * peak) - 1]; }
  std::uint8_t last(int peak) const { return columns_[(2 * peak) + 1]; }
  std::uint8_t level_at(int column) const { return levels_[column] ^ flip_; }
  std::uint8_t level(int peak) const { return level_at(column(peak)); }
  /// The segment that holds `column`, which is `from` or a later one.
  int segment_of(int column, int from) const {
    from += last(from) < column ? 1 : 0;  // The usual step, without a branch.
    while (last(from) < column) ++from;
    return from;
  }

 private:
  const std::uint8_t* levels_;
  const std::uint8_t* columns_;
  int count_;
  std::uint8_t flip_;
};

}  // namespace

int Basins::add_basin(Summit summit) {
  summits.push_back(summit);
  profiles.emplace_back();
  latest_link_.push_back(0);
  return static_cast<int>(summits.size()) - 1;
}

[[gnu::always_inline]] inline void Basins::add_link(int one, int other, int level) {
  if (one == other) return;
  // Neighbours touch in row after row, and only the highest touch matters.
  auto& latest = links[latest_link_[one]];
  if (latest.one == one && latest.other == other) {
    latest.level = std::max<int>(latest.level, level);
  } else {
    latest_link_[one] = static_cast<int>(links.size());
    links.emplace_back(one, other, level);
  }
}

void Basins::divide(const Relief& relief, Side side) {
  summits.clear();
  profiles.clear();
  latest_link_.clear();
  links.assign(1, Link{});
  segments_.resize((map_side + 1) * most_peaks);
  auto* next_segment = segments_.data();
  const Segment* segments_above = nullptr;
  std::array<int, most_peaks> basin_of;
  basin_of.fill(no_basin);
  std::array<Link, most_peaks> unsettled;  // From a basin to a segment, whose own basin may not be known yet.

  const int first_line = side == Side::foreground ? 0 : 1;
  for (int line = first_line; line < Relief::line_count; line += 2) {
    const Peaks here(relief, line, side);
    const auto row = static_cast<std::uint8_t>(line / 2);
    int unsettled_count = 0;
    if (line != first_line) {
      const Peaks above(relief, line - 2, side);
      const Peaks joins(relief, line - 1, side);
      for (int join = 0, upper = 0, lower = 0; join < joins.count(); ++join) {
        upper = above.segment_of(joins.column(join), upper);
        lower = here.segment_of(joins.column(join), lower);
        const auto basin = segments_above[upper].basin;
        auto& summit = summits[basin];
        // What is joined at its own highest level is never a component of its own.
        if (basin_of[lower] == no_basin && joins.level(join) == std::min(here.level(lower), summit.level)) {
          basin_of[lower] = basin;
          if (here.level(lower) > summit.level) summit = {here.level(lower), here.column(lower), row};
        } else {
          unsettled[unsettled_count++] = {basin, static_cast<std::uint16_t>(lower), joins.level(join)};
        }
      }
    }
    segments_above = next_segment;
    for (int peak = 0, on_left = no_basin; peak < here.count(); ++peak) {
      const auto level = here.level(peak);
      const auto first = here.first(peak);
      const auto last = here.last(peak);
      const auto valley = here.level_at(first);
      int basin = std::exchange(basin_of[peak], no_basin);
      if (basin == no_basin) basin = add_basin({level, here.column(peak), row});
      auto& highest = profiles[basin].highest[Profile::first_row + row];
      highest = std::max(highest, level);
      *next_segment++ = Segment(line, basin, first, last);
      if (peak > 0) add_link(on_left, basin, valley);
      on_left = basin;
    }
    for (int i = 0; i < unsettled_count; ++i) {
      add_link(unsettled[i].one, segments_above[unsettled[i].other].basin, unsettled[i].level);
    }
  }
  vector_loops::raise_columns(relief, side, {segments_.data(), next_segment}, profiles.data());
}

}  // namespace wsol
