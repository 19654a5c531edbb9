#pragma once

#include <c10/core/ScalarType.h>

#include <string_view>

namespace wsol {

/// How a training step computes. Weights, statistics and losses are fp32 in all three.
enum class Precision {
  fp32,
  tf32,  ///< fp32, but a GPU rounds the factors of convolutions and matrix products to 10 bits. A CPU does not.
  bf16,
};

std::string_view name_of(Precision precision);
/// Any other name, `auto` included, is fp32.
Precision precision_named(std::string_view name);

/// The type of the activations.
c10::ScalarType compute_type(Precision precision);

/// For convolutions and matrix products on GPUs.
void allow_tf32(bool is_allowed);

/// Applies a precision to all threads while it lives. Outside one, TF32 is off.
class PrecisionScope {
 public:
  explicit PrecisionScope(Precision precision);
  PrecisionScope(const PrecisionScope&) = delete;
  PrecisionScope& operator=(const PrecisionScope&) = delete;
  ~PrecisionScope();
};

}  // namespace wsol
