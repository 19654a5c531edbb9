#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "relief.hpp"
#include "wsol/metrics/resize.hpp"

/// The loops over pixels. Each runs on AVX2 where the processor has it, with the same result as without. They use the
/// compiler's own vector types, so that the Python package builds without a library for them.
namespace wsol::vector_loops {

/// For tests: false makes the whole process use the loops that any processor runs. Returns whether AVX2 is now in use.
bool allow_avx2(bool is_allowed);

/// Whether every value is in `range`, which a NaN is not.
bool are_within(std::span<const double> values, ValueRange range);
ValueRange range_of(std::span<const double> values);

void widen(std::span<const float> values, double* widened);

/// Writes the weighted sum of four rows, added in order, and widens `range` to hold it.
void mix_rows(const std::array<const double*, 4>& rows, const std::array<double, 4>& weights, std::span<double> mixed,
              ValueRange& range);

/// Takes `ends` to 0 and 1, by a subtraction and a division, and clips what lies beyond. Needs `map_pixels` values.
void rescale(std::span<double> map, ValueRange ends);

/// Writes trunc(255 * score) for each. Returns whether all were in [0, 1]; if not, the levels are useless.
bool quantise(std::span<const double> scores, std::uint8_t* levels);

/// Sets bit x % 64 of `bits[x / 64]` to whether `levels[x]` is above `cut`, for all bits of all words.
void mark_above(const std::uint8_t* levels, std::uint8_t cut, std::span<std::uint64_t> bits);

/// Fills `relief` from `map_pixels` scores. Returns as `quantise` does.
bool build_relief(const double* scores, Relief& relief);

/// Raises each segment's basin's profile to the segment's pixels.
void raise_columns(const Relief& relief, Side side, std::span<const Segment> segments, Profile* profiles);

/// How many elements beyond the last `raise_ious` may read in `extents`, and rewrite unchanged in `best`.
inline constexpr int overrun = 8;
/// Raises each `best[i]` to the IoU of `truth` with contour_box(extents[i], side).
void raise_ious(std::span<const Extent> extents, Side side, const Box& truth, double* best);

/// For each of `map_side` scores, its bin among `bins`, plus `bins` on background and twice that if it is ignored.
/// Returns whether all were in [0, 1]; if not, the slots are useless.
bool find_slots(const double* scores, const std::uint8_t* truth, double interval, int bins, std::int32_t* slots);

/// Adds `weight` times each of `values` to `sums`.
void add_weighted(std::span<const std::uint16_t> values, std::uint32_t weight, std::uint32_t* sums);

}  // namespace wsol::vector_loops
