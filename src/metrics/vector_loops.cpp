#include "vector_loops.hpp"

#include <atomic>
#include <bit>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace wsol::vector_loops {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Vectors of 16 bytes, which every 64-bit processor has.
namespace portable {

using Bytes [[gnu::vector_size(16)]] = std::uint8_t;
using SignedBytes [[gnu::vector_size(16)]] = std::int8_t;
using Ints [[gnu::vector_size(16)]] = std::int32_t;
using Words [[gnu::vector_size(16)]] = std::uint32_t;
using Doubles [[gnu::vector_size(16)]] = double;

/// A bit for each lane of a mask.
inline std::uint64_t bits_of(Bytes mask) {
  constexpr std::uint64_t own_bit_of_each_byte = 0x8040201008040201;
  constexpr std::uint64_t sum_into_top_byte = 0x0101010101010101;
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(mask);
  const auto low = ((halves[0] & own_bit_of_each_byte) * sum_into_top_byte) >> 56U;
  const auto high = ((halves[1] & own_bit_of_each_byte) * sum_into_top_byte) >> 56U;
  return low | (high << 8U);
}

/// 64 if there is none.
inline int lowest_bit(std::uint64_t bits) { return std::countr_zero(bits); }

/// trunc(255 * score) of 16 scores.
inline void store_levels(const double* scores, std::uint8_t* levels) {
  for (int i = 0; i < 16; ++i) {
    const double level = scores[i] * 255;
    levels[i] = level > 0 && level < 256 ? static_cast<std::uint8_t>(level) : 0;
  }
}

struct DoublesPair {
  Doubles low;
  Doubles high;
  Doubles operator[](int half) const { return half == 0 ? low : high; }
};

inline DoublesPair to_doubles(Ints numbers) {
  return {Doubles{1.0 * numbers[0], 1.0 * numbers[1]}, Doubles{1.0 * numbers[2], 1.0 * numbers[3]}};
}

inline Ints load_as_ints(const std::uint8_t* bytes) { return Ints{bytes[0], bytes[1], bytes[2], bytes[3]}; }

/// trunc(value * factor) of a vector's worth of values, or anything where that is out of range.
inline Ints truncate_products(const double* values, double factor) {
  Ints whole{};
  for (int lane = 0; lane < 4; ++lane) {
    const double product = values[lane] * factor;
    whole[lane] = product > 0 && product < 0x1p31 - 2 ? static_cast<std::int32_t>(product) : 0;
  }
  return whole;
}

#include "vector_loops.inc"

}  // namespace portable

#ifdef __x86_64__
// Not FMA, which would round otherwise.
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,bmi,bmi2,popcnt"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,bmi,bmi2,popcnt")
#endif
namespace avx2 {

using Bytes [[gnu::vector_size(32)]] = std::uint8_t;
using SignedBytes [[gnu::vector_size(32)]] = std::int8_t;
using Ints [[gnu::vector_size(32)]] = std::int32_t;
using Words [[gnu::vector_size(32)]] = std::uint32_t;
using Doubles [[gnu::vector_size(32)]] = double;

inline std::uint64_t bits_of(Bytes mask) {
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(reinterpret_cast<__m256i>(mask)));
}

inline int lowest_bit(std::uint64_t bits) { return static_cast<int>(_tzcnt_u64(bits)); }

inline __m128i four_levels(const double* scores) { return _mm256_cvttpd_epi32(_mm256_loadu_pd(scores) * 255); }

inline void store_levels(const double* scores, std::uint8_t* levels) {
  const auto low = _mm_packus_epi32(four_levels(scores), four_levels(scores + 4));
  const auto high = _mm_packus_epi32(four_levels(scores + 8), four_levels(scores + 12));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(levels), _mm_packus_epi16(low, high));
}

struct DoublesPair {
  Doubles low;
  Doubles high;
  Doubles operator[](int half) const { return half == 0 ? low : high; }
};

inline DoublesPair to_doubles(Ints numbers) {
  const auto all = reinterpret_cast<__m256i>(numbers);
  return {_mm256_cvtepi32_pd(_mm256_castsi256_si128(all)), _mm256_cvtepi32_pd(_mm256_extracti128_si256(all, 1))};
}

inline Ints load_as_ints(const std::uint8_t* bytes) {
  return reinterpret_cast<Ints>(_mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(bytes))));
}

inline Ints truncate_products(const double* values, double factor) {
  const auto low = _mm256_cvttpd_epi32(_mm256_loadu_pd(values) * factor);
  const auto high = _mm256_cvttpd_epi32(_mm256_loadu_pd(values + 4) * factor);
  return reinterpret_cast<Ints>(_mm256_set_m128i(high, low));
}

#include "vector_loops.inc"  // NOLINT(readability-duplicate-include)

}  // namespace avx2
#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

bool has_avx2() {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}
#else
namespace avx2 = portable;

bool has_avx2() { return false; }
#endif

std::atomic<bool> uses_avx2 = has_avx2();

}  // namespace

bool allow_avx2(bool is_allowed) { return uses_avx2 = is_allowed && has_avx2(); }

bool are_within(std::span<const double> values, ValueRange range) {
  return (uses_avx2 ? avx2::are_within : portable::are_within)(values, range);
}

ValueRange range_of(std::span<const double> values) {
  return (uses_avx2 ? avx2::range_of : portable::range_of)(values);
}

void widen(std::span<const float> values, double* widened) {
  (uses_avx2 ? avx2::widen : portable::widen)(values, widened);
}

void mix_rows(const std::array<const double*, 4>& rows, const std::array<double, 4>& weights, std::span<double> mixed,
              ValueRange& range) {
  (uses_avx2 ? avx2::mix_rows : portable::mix_rows)(rows, weights, mixed, range);
}

void rescale(std::span<double> map, ValueRange ends) { (uses_avx2 ? avx2::rescale : portable::rescale)(map, ends); }

bool quantise(std::span<const double> scores, std::uint8_t* levels) {
  return (uses_avx2 ? avx2::quantise : portable::quantise)(scores, levels);
}

void mark_above(const std::uint8_t* levels, std::uint8_t cut, std::span<std::uint64_t> bits) {
  (uses_avx2 ? avx2::mark_above : portable::mark_above)(levels, cut, bits);
}

bool build_relief(const double* scores, Relief& relief) {
  return (uses_avx2 ? avx2::build_relief : portable::build_relief)(scores, relief);
}

void raise_columns(const Relief& relief, Side side, std::span<const Segment> segments, Profile* profiles) {
  (uses_avx2 ? avx2::raise_columns : portable::raise_columns)(relief, side, segments, profiles);
}

void raise_ious(std::span<const Extent> extents, Side side, const Box& truth, double* best) {
  (uses_avx2 ? avx2::raise_ious : portable::raise_ious)(extents, side, truth, best);
}

bool find_slots(const double* scores, const std::uint8_t* truth, double interval, int bins, std::int32_t* slots) {
  return (uses_avx2 ? avx2::find_slots : portable::find_slots)(scores, truth, interval, bins, slots);
}

void add_weighted(std::span<const std::uint16_t> values, std::uint32_t weight, std::uint32_t* sums) {
  (uses_avx2 ? avx2::add_weighted : portable::add_weighted)(values, weight, sums);
}

}  // namespace wsol::vector_loops
