#pragma once

#include <cstdint>
#include <span>

#include "relief.hpp"

/// The loops over pixels. Each runs on the widest vectors that the processor has, with the same result on all.
namespace wsol::vector_loops {

/// Whether every value is in [0, 1].
bool are_scores(std::span<const double> values);

/// Fills `relief` from `map_pixels` scores. Returns are_scores(); if not, the relief is useless.
bool build_relief(const double* scores, Relief& relief);

/// Raises each segment's basin's profile to the segment's pixels.
void raise_columns(const Relief& relief, Side side, std::span<const Segment> segments, Profile* profiles);

/// How many elements beyond the last `raise_ious` may read in `extents`, and rewrite unchanged in `best`.
inline constexpr int overrun = 8;
/// Raises each `best[i]` to the IoU of `truth` with contour_box(extents[i], side).
void raise_ious(std::span<const Extent> extents, Side side, const Box& truth, double* best);

/// For each of `map_side` scores, its bin among `bins`, plus `bins` on background and twice that if it is ignored.
/// Returns are_scores(); if not, the slots are useless.
bool find_slots(const double* scores, const std::uint8_t* truth, double interval, int bins, std::int32_t* slots);

/// Adds `weight` times each of `values` to `sums`.
void add_weighted(std::span<const std::uint16_t> values, std::uint32_t weight, std::uint32_t* sums);

}  // namespace wsol::vector_loops
