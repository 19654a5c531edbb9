#pragma once

#include <string>
#include <vector>

namespace wsol {

/// One comparison with float64 on the CPU, or with one rank.
struct Finding {
  std::string subject;
  std::string precision;
  std::string worst;  ///< The quantity with the largest error.
  double error = 0;   ///< Its distance from the expected one, over that one's length. Infinite if it is not finite.
  double tolerance = 0;

  bool passed() const { return error <= tolerance; }
};

struct Measurement {
  std::string subject;
  double value = 0;
  std::string unit;
};

struct CheckReport {
  std::vector<Finding> findings;
  std::vector<Measurement> speeds;

  bool passed() const;
};

}  // namespace wsol
