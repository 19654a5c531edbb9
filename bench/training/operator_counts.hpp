#pragma once

#include <cstdint>
#include <functional>

namespace wsol {

struct OperatorCounts {
  /// Calls of LibTorch's operators that compute, leaving out those that they make themselves. On a GPU each launches
  /// at least one kernel, so the count, which is the same on a CPU, is a floor for the launches.
  std::int64_t operators = 0;
  std::int64_t collectives = 0;
  std::int64_t bytes = 0;  ///< That this rank gave to the collectives.
};

OperatorCounts count_operators(const std::function<void()>& work);

}  // namespace wsol
