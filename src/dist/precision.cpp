#include "wsol/dist/precision.hpp"

#include <ATen/Context.h>

namespace wsol {

std::string_view name_of(Precision precision) {
  switch (precision) {
    case Precision::tf32:
      return "tf32";
    case Precision::bf16:
      return "bf16";
    default:
      return "fp32";
  }
}

Precision precision_named(std::string_view name) {
  for (const auto precision : {Precision::tf32, Precision::bf16}) {
    if (name == name_of(precision)) return precision;
  }
  return Precision::fp32;
}

c10::ScalarType compute_type(Precision precision) { return precision == Precision::bf16 ? at::kBFloat16 : at::kFloat; }

void allow_tf32(bool is_allowed) {
  if (!at::hasCUDA()) return;
  at::globalContext().setAllowTF32CuDNN(is_allowed);
  at::globalContext().setAllowTF32CuBLAS(is_allowed);
}

PrecisionScope::PrecisionScope(Precision precision) { allow_tf32(precision == Precision::tf32); }

PrecisionScope::~PrecisionScope() { allow_tf32(false); }

}  // namespace wsol
