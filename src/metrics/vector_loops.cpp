#include "vector_loops.hpp"

#include <algorithm>
#include <bit>

// That leaves SSE2, AVX2 and AVX-512 on x86-64, and NEON on ARM. More would only lengthen the build.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vector_loops.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wsol::vector_loops::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::uint8_t, 64> bytes;
constexpr hn::CappedTag<double, overrun> doubles;
constexpr hn::Rebind<std::int32_t, decltype(doubles)> ints;
constexpr hn::Rebind<std::uint8_t, decltype(doubles)> few_bytes;
constexpr int byte_lanes = hn::MaxLanes(bytes);
constexpr int double_lanes = hn::MaxLanes(doubles);
using Doubles = hn::Vec<decltype(doubles)>;

HWY_INLINE auto is_score(Doubles values) {
  return hn::And(hn::Ge(values, hn::Zero(doubles)), hn::Le(values, hn::Set(doubles, 1)));
}

bool are_scores(std::span<const double> values) {
  auto valid = is_score(hn::Zero(doubles));
  std::size_t i = 0;
  for (; i + double_lanes <= values.size(); i += double_lanes) {
    valid = hn::And(valid, is_score(hn::LoadU(doubles, &values[i])));
  }
  return hn::AllTrue(doubles, hn::And(valid, is_score(hn::LoadN(doubles, values.data() + i, values.size() - i))));
}

HWY_INLINE void find_turns(const std::uint8_t* line, Relief::Turns& turns) {
  auto* next = turns.columns.data();
  *next++ = 0;
  *next++ = 0;
  std::uint64_t starts_rising = 1;
#pragma GCC unroll 4
  for (int word = 0; word < Relief::stride; word += 64) {
    std::uint64_t rises = 0;
    std::uint64_t falls = word + 64 < map_side ? 0 : std::uint64_t{1} << ((map_side - 1) % 64);
    for (int bit = 0; bit < 64 && word + bit < map_side; bit += byte_lanes) {
      const auto here = hn::Load(bytes, line + word + bit);
      const auto right = hn::LoadU(bytes, line + word + bit + 1);
      rises |= hn::BitsFromMask(bytes, hn::Gt(right, here)) << bit;
      falls |= hn::BitsFromMask(bytes, hn::Lt(right, here)) << bit;
    }
    if (word + 64 > map_side) rises &= (std::uint64_t{1} << (map_side % 64)) - 1;  // Not into the next line.
    // The addition's carries take each rise across the plateau that follows it.
    const auto flats = ~(rises | falls);
    const auto was_rising = (~falls + rises + starts_rising) ^ flats;
    starts_rising = (rises | (flats & was_rising)) >> 63U;
    auto found = (was_rising & falls) | (~was_rising & rises);
    auto* const end = next + std::popcount(found);
    do {  // Four at a time, needed or not, which spares most of the mispredicted branches.
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i, found &= found - 1) *next++ = word + std::countr_zero(found);
    } while (found != 0);
    next = end;
  }
  *next++ = map_side - 1;
  *next++ = map_side - 1;
  turns.count = static_cast<int>(next - turns.columns.data());
}

/// Returns which lanes held only scores.
HWY_INLINE auto quantise(const double* scores, const double* wanted_later, std::uint8_t* row) {
  auto valid = is_score(hn::Zero(doubles));
#pragma GCC unroll 4
  for (int x = 0; x < map_side; x += double_lanes) {
    hwy::Prefetch(wanted_later + x);
    const auto values = hn::LoadU(doubles, scores + x);
    valid = hn::And(valid, is_score(values));
    const auto levels = hn::DemoteInRangeTo(ints, hn::Mul(values, hn::Set(doubles, 255)));
    hn::StoreU(hn::TruncateTo(few_bytes, hn::BitCast(hn::RebindToUnsigned<decltype(ints)>(), levels)), few_bytes,
               row + x);
  }
  return valid;
}

bool build_relief(const double* scores, Relief& relief) {
  auto valid = is_score(hn::Zero(doubles));
  auto peak = hn::Zero(bytes);
  // One loop, so that waiting for the map to arrive from memory overlaps the rest. Each stage lags the one before it,
  // whose stores it would otherwise wait for.
  for (int y = 0; y < map_side + 3; ++y) {
    if (y < map_side) {
      const int later = std::min(y + 2, map_side - 1);
      valid = hn::And(valid, quantise(scores + (y * map_side), scores + (later * map_side), relief.line((2 * y) + 1)));
    }
    if (const int line = 2 * (y - 1); line >= 0 && line < Relief::line_count) {
      for (int x = 0; x < map_side; x += byte_lanes) {
        const auto higher =
            hn::Max(hn::Load(bytes, relief.line(line - 1) + x), hn::Load(bytes, relief.line(line + 1) + x));
        hn::Store(higher, bytes, relief.line(line) + x);
        peak = hn::Max(peak, higher);
      }
    }
    for (int line = std::max((2 * y) - 5, 0); line < (2 * y) - 3; ++line)
      find_turns(relief.line(line), relief.turns[line]);
  }
  relief.peak = hn::ReduceMax(bytes, peak);
  return hn::AllTrue(doubles, valid);
}

void raise_columns(const Relief& relief, Side side, std::span<const Segment> segments, Profile* profiles) {
  const auto flip = hn::Set(bytes, static_cast<std::uint8_t>(side));
  for (const auto segment : segments) {
    const auto* line = relief.line(segment.line);
    auto* highest = &profiles[segment.basin].highest[Profile::first_column];
    const auto width = hn::Set(bytes, segment.last - segment.first);
    // Aligned, so that the next row's load is served by this row's store.
    for (int x = segment.first & -byte_lanes; x <= segment.last; x += byte_lanes) {
      const auto is_outside = hn::Gt(hn::Iota(bytes, static_cast<std::uint8_t>(x - segment.first)), width);
      const auto levels = hn::IfThenZeroElse(is_outside, hn::Xor(hn::Load(bytes, line + x), flip));
      hn::Store(hn::Max(hn::Load(bytes, highest + x), levels), bytes, highest + x);
    }
  }
}

void raise_ious(std::span<const Extent> extents, Side side, const Box& truth, double* best) {
  static_assert(sizeof(Extent) == sizeof(std::int32_t) && std::endian::native == std::endian::little);
  const int margin = side == Side::background ? 1 : 0;
  const auto all = [](int value) HWY_ATTR { return hn::Set(ints, value); };
  const auto truth_area = hn::Set(doubles, (truth.x1 - truth.x0 + 1.0) * (truth.y1 - truth.y0 + 1.0));
  for (std::size_t i = 0; i < extents.size(); i += double_lanes) {
    const auto packed = hn::LoadU(ints, reinterpret_cast<const std::int32_t*>(&extents[i]));
    // These boxes end before (x1, y1).
    const auto x0 = hn::Sub(hn::And(packed, all(255)), all(margin));
    const auto y0 = hn::Sub(hn::And(hn::ShiftRight<8>(packed), all(255)), all(margin));
    const auto x1 = hn::Min(hn::Add(hn::And(hn::ShiftRight<16>(packed), all(255)), all(2 + margin)), all(map_side));
    const auto y1 = hn::Min(hn::Add(hn::And(hn::ShiftRight<24>(packed), all(255)), all(2 + margin)), all(map_side));
    const auto width = hn::Max(hn::Sub(hn::Min(x1, all(truth.x1 + 1)), hn::Max(x0, all(truth.x0))), all(0));
    const auto height = hn::Max(hn::Sub(hn::Min(y1, all(truth.y1 + 1)), hn::Max(y0, all(truth.y0))), all(0));
    const auto shared = hn::PromoteTo(doubles, hn::Mul(width, height));
    const auto area = hn::PromoteTo(doubles, hn::Mul(hn::Sub(x1, x0), hn::Sub(y1, y0)));
    const auto iou = hn::Div(shared, hn::Sub(hn::Add(area, truth_area), shared));
    const auto wanted = hn::IfThenElseZero(hn::FirstN(doubles, extents.size() - i), iou);
    hn::StoreU(hn::Max(wanted, hn::LoadU(doubles, best + i)), doubles, best + i);
  }
}

bool find_slots(const double* scores, const std::uint8_t* truth, double interval, int bins, std::int32_t* slots) {
  const auto one = hn::Set(doubles, 1);
  auto valid = is_score(one);
  for (int x = 0; x < map_side; x += double_lanes) {
    const auto score = hn::LoadU(doubles, scores + x);
    valid = hn::And(valid, is_score(score));
    // The nearest edge, computed as the thresholds are, settles which side of it the score is on.
    const auto nearest = hn::Round(hn::Mul(score, hn::Set(doubles, 1 / interval)));
    const auto is_below = hn::Lt(score, hn::Mul(nearest, hn::Set(doubles, interval)));
    const auto regular = hn::Min(hn::Sub(nearest, hn::IfThenElseZero(is_below, one)), hn::Set(doubles, bins - 3));
    const auto bin = hn::DemoteInRangeTo(ints, hn::IfThenElse(hn::Lt(score, one), regular, hn::Set(doubles, bins - 2)));
    const auto kind = hn::PromoteTo(ints, hn::LoadU(few_bytes, truth + x));
    const auto others =
        hn::IfThenElse(hn::Eq(kind, hn::Set(ints, mask_background)), hn::Set(ints, bins), hn::Set(ints, 2 * bins));
    hn::StoreU(hn::Add(bin, hn::IfThenZeroElse(hn::Eq(kind, hn::Set(ints, mask_foreground)), others)), ints, slots + x);
  }
  return hn::AllTrue(doubles, valid);
}

void add_weighted(std::span<const std::uint16_t> values, std::uint32_t weight, std::uint32_t* sums) {
  constexpr hn::ScalableTag<std::uint32_t> wide;
  constexpr hn::Rebind<std::uint16_t, decltype(wide)> narrow;
  std::size_t i = 0;
  for (; i + hn::Lanes(wide) <= values.size(); i += hn::Lanes(wide)) {
    const auto added = hn::Mul(hn::PromoteTo(wide, hn::LoadU(narrow, &values[i])), hn::Set(wide, weight));
    hn::StoreU(hn::Add(hn::LoadU(wide, sums + i), added), wide, sums + i);
  }
  for (; i < values.size(); ++i) sums[i] += weight * values[i];
}

}  // namespace wsol::vector_loops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wsol::vector_loops {

HWY_EXPORT(are_scores);
bool are_scores(std::span<const double> values) { return HWY_DYNAMIC_DISPATCH(are_scores)(values); }

HWY_EXPORT(build_relief);
bool build_relief(const double* scores, Relief& relief) { return HWY_DYNAMIC_DISPATCH(build_relief)(scores, relief); }

HWY_EXPORT(raise_columns);
void raise_columns(const Relief& relief, Side side, std::span<const Segment> segments, Profile* profiles) {
  HWY_DYNAMIC_DISPATCH(raise_columns)(relief, side, segments, profiles);
}

HWY_EXPORT(raise_ious);
void raise_ious(std::span<const Extent> extents, Side side, const Box& truth, double* best) {
  HWY_DYNAMIC_DISPATCH(raise_ious)(extents, side, truth, best);
}

HWY_EXPORT(find_slots);
bool find_slots(const double* scores, const std::uint8_t* truth, double interval, int bins, std::int32_t* slots) {
  return HWY_DYNAMIC_DISPATCH(find_slots)(scores, truth, interval, bins, slots);
}

HWY_EXPORT(add_weighted);
void add_weighted(std::span<const std::uint16_t> values, std::uint32_t weight, std::uint32_t* sums) {
  HWY_DYNAMIC_DISPATCH(add_weighted)(values, weight, sums);
}

}  // namespace wsol::vector_loops
#endif
