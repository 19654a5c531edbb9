#include "wsol/core/random.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "wsol/core/checksum.hpp"

namespace wsol {

RandomStream::RandomStream(std::uint64_t seed, std::string_view purpose,
                           std::initializer_list<std::int64_t> coordinates)
    : state_(mix(seed) ^ checksum(purpose)) {
  for (const auto coordinate : coordinates) state_ = bits() ^ static_cast<std::uint64_t>(coordinate);
  state_ = bits();
}

double RandomStream::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

// Marsaglia and Tsang's method for shape + 1, scaled down to `shape`. In logarithms, because small shapes underflow.
double RandomStream::log_of_gamma(double shape) {
  const double d = shape + (2.0 / 3);
  while (true) {
    const double x = normal();
    const double v = std::pow(1 + (x / std::sqrt(9 * d)), 3);
    if (v > 0 && std::log(1 - uniform()) < (x * x / 2) + d - (d * v) + (d * std::log(v))) {
      return std::log(d * v) + (std::log(1 - uniform()) / shape);
    }
  }
}

double RandomStream::symmetric_beta(double shape) {
  const double first = log_of_gamma(shape);
  return 1 / (1 + std::exp(log_of_gamma(shape) - first));
}

std::vector<std::int64_t> RandomStream::permutation(std::int64_t count) {
  std::vector<std::int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::int64_t last = count - 1; last > 0; --last) std::swap(order[last], order[below(last + 1)]);
  return order;
}

}  // namespace wsol
