#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace wsol {

/// Random numbers that are a pure function of a seed, a purpose and some coordinates, such as the step and the
/// position in the batch. They do not depend on the rank, the thread, earlier draws or the standard library.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::string_view purpose, std::initializer_list<std::int64_t> coordinates = {});

  /// 64 random bits (SplitMix64).
  std::uint64_t bits() { return mix(state_ += 0x9E3779B97F4A7C15U); }
  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  /// Uniform on 0 .. count - 1. `count` must be positive.
  std::int64_t below(std::int64_t count) { return static_cast<std::int64_t>(uniform() * static_cast<double>(count)); }
  bool chance(double probability) { return uniform() < probability; }
  double normal();
  /// Beta(shape, shape), for a positive shape.
  double symmetric_beta(double shape);
  /// 0 .. count - 1 in a random order.
  std::vector<std::int64_t> permutation(std::int64_t count);

 private:
  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
  }
  double log_of_gamma(double shape);

  std::uint64_t state_;
};

}  // namespace wsol
