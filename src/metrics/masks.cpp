#include "wsol/metrics/masks.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "vector_loops.hpp"
#include "wsol/core/error.hpp"

namespace wsol {
namespace {

static_assert(map_pixels <= std::numeric_limits<Evidence::value_type>::max());

double ratio(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

/// The sums from each bin up, and then 0.
std::vector<std::int64_t> sums_from_top(std::span<const std::int64_t> histogram) {
  std::vector<std::int64_t> sums(histogram.size() + 1);
  std::partial_sum(histogram.rbegin(), histogram.rend(), sums.rbegin() + 1);
  return sums;
}

}  // namespace

Evidence mask_evidence(std::span<const double> map, std::span<const std::uint8_t> truth, const Rule& rule) {
  if (truth.size() != map_pixels) throw Error("a mask must be {0}x{0} values", map_side);
  const int bins = bin_count(rule);
  std::vector<std::uint32_t> histograms(3 * bins);  // The third takes the ignored pixels, which spares a branch.
  std::array<std::int32_t, map_side> slots;
  for (int row = 0; row < map_pixels; row += map_side) {
    if (map.size() != map_pixels ||
        !vector_loops::find_slots(&map[row], &truth[row], rule.interval, bins, slots.data())) {
      throw Error("a score map must be {0}x{0} values in [0, 1]", map_side);
    }
    // Neighbours often share a bin, and would wait for each other's increments. A later row is fetched meanwhile.
    constexpr int parts = 8;
    constexpr int part_width = map_side / parts;
    const double* later = &map[std::min(row + (2 * map_side), map_pixels - map_side)];
    for (int x = 0; x < part_width; ++x) {
      __builtin_prefetch(later + (parts * x));
#pragma GCC unroll 8
      for (int part = 0; part < parts; ++part) ++histograms[slots[x + (part * part_width)]];
    }
  }
  return {histograms.begin(), histograms.end() - bins};
}

PixelCurve::PixelCurve(std::span<const std::int64_t> foreground, std::span<const std::int64_t> background)
    : true_positives_(sums_from_top(foreground)), false_positives_(sums_from_top(background)) {}

double PixelCurve::precision(int bin) const {
  return ratio(true_positives_[bin], true_positives_[bin] + false_positives_[bin]);
}

double PixelCurve::recall(int bin) const { return ratio(true_positives_[bin], true_positives_[0]); }

double PixelCurve::iou(int bin) const {
  return ratio(true_positives_[bin], true_positives_[0] + false_positives_[bin]);
}

std::optional<double> PixelCurve::pxap() const {
  if (true_positives_[0] == 0) return std::nullopt;
  double sum = 0;
  for (int bin = bins() - 1; bin >= 0; --bin) sum += precision(bin) * (recall(bin) - recall(bin + 1));
  return 100 * sum;
}

}  // namespace wsol
