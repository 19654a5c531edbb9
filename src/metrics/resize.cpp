#include "wsol/metrics/resize.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "vector_loops.hpp"
#include "wsol/core/error.hpp"

namespace wsol {
namespace {

/// The four neighbours that make one value along an axis. The linear filter takes the middle two.
struct Taps {
  std::array<int, 4> sources;
  std::array<double, 4> weights;  ///< Of the cubic filter.
  double offset;                  ///< From the second source towards the third.
};

/// Not from / to, which rounds otherwise.
double source_step(int from, int to) { return 1 / (static_cast<double>(to) / from); }

/// Keys' kernel with a = -0.75. Positions and weights are floats in the benchmark, and their rounding shows in scores.
std::array<double, 4> cubic_weights(float offset) {
  constexpr float a = -0.75F;
  const auto near = [](float x) { return (((a + 2) * x) - (a + 3)) * x * x + 1; };
  const auto far = [](float x) { return ((((a * x) - (5 * a)) * x) + (8 * a)) * x - (4 * a); };
  const float first = far(offset + 1);
  const float second = near(offset);
  const float third = near(1 - offset);
  return {first, second, third, 1 - first - second - third};
}

std::vector<Taps> axis_taps(int from, int to, Filter filter) {
  std::vector<Taps> all(to);
  const double step = source_step(from, to);
  for (int index = 0; index < to; ++index) {
    double position = ((index + 0.5) * step) - 0.5;
    if (filter == Filter::cubic) position = static_cast<float>(position);
    const int before = static_cast<int>(std::floor(position));
    auto& taps = all[index];
    for (int tap = 0; tap < 4; ++tap) taps.sources[tap] = std::clamp(before - 1 + tap, 0, from - 1);
    taps.offset = position - before;
    taps.weights = cubic_weights(static_cast<float>(taps.offset));
  }
  return all;
}

/// The taps of the last sizes that a thread asked for, which are nearly always the next too.
struct Plan {
  GridSize from;
  GridSize to;
  Filter filter = Filter::linear;
  std::vector<Taps> columns;
  std::vector<Taps> rows;
};

const Plan& plan_for(GridSize from, GridSize to, Filter filter) {
  thread_local Plan plan;
  if (plan.from != from || plan.to != to || plan.filter != filter) {
    plan = {from, to, filter, axis_taps(from.width, to.width, filter), axis_taps(from.height, to.height, filter)};
  }
  return plan;
}

/// In this form, a plateau keeps its value exactly.
double interpolate(double from, double to, double offset) { return from + ((to - from) * offset); }

void resize_row(const double* row, const Plan& plan, double* resized) {
  if (plan.filter == Filter::linear) {
    for (const auto& taps : plan.columns)
      *resized++ = interpolate(row[taps.sources[1]], row[taps.sources[2]], taps.offset);
  } else {
    for (const auto& [sources, weights, offset] : plan.columns) {
      *resized++ = (row[sources[0]] * weights[0]) + (row[sources[1]] * weights[1]) + (row[sources[2]] * weights[2]) +
                   (row[sources[3]] * weights[3]);
    }
  }
}

}  // namespace

ValueRange resize_values(std::span<const double> values, GridSize from, Filter filter, GridSize to,
                         std::span<double> resized) {
  if (std::min({from.height, from.width, to.height, to.width}) < 1 || std::ssize(values) != from.pixels() ||
      std::ssize(resized) != to.pixels()) {
    throw Error("cannot resize {} values from {}x{} to {}x{}", values.size(), from.height, from.width, to.height,
                to.width);
  }
  if (from == to) {
    std::ranges::copy(values, resized.begin());
    return vector_loops::range_of(resized);
  }
  const auto& plan = plan_for(from, to, filter);
  // The four source rows in use, resized along their length. Row r is kept at place r % 4.
  std::vector<double> kept_rows(4 * to.width);
  std::array<int, 4> kept{-1, -1, -1, -1};
  constexpr double infinity = std::numeric_limits<double>::infinity();
  ValueRange range{infinity, -infinity};
  for (int y = 0; y < to.height; ++y) {
    const auto& [sources, weights, offset] = plan.rows[y];
    std::array<const double*, 4> rows;
    for (int tap = 0; tap < 4; ++tap) {
      const int source = sources[tap];
      double* row = &kept_rows[(source % 4) * to.width];
      if (kept[source % 4] != source) resize_row(&values[std::int64_t{source} * from.width], plan, row);
      kept[source % 4] = source;
      rows[tap] = row;
    }
    const auto row = resized.subspan(std::int64_t{y} * to.width, to.width);
    if (filter == Filter::cubic) {
      vector_loops::mix_rows(rows, weights, row, range);
    } else {
      for (int x = 0; x < to.width; ++x) row[x] = interpolate(rows[1][x], rows[2][x], offset);
    }
  }
  return filter == Filter::cubic ? range : vector_loops::range_of(resized);
}

void widen_values(std::span<const float> values, std::span<double> widened) {
  if (values.size() != widened.size()) throw Error("cannot widen {} values into {}", values.size(), widened.size());
  vector_loops::widen(values, widened.data());
}

std::vector<int> nearest_sources(int from, int to) {
  std::vector<int> sources(to);
  const double step = source_step(from, to);
  for (int index = 0; index < to; ++index) sources[index] = std::min(static_cast<int>(index * step), from - 1);
  return sources;
}

}  // namespace wsol
