#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

#include "wsol/check/comparisons.hpp"

namespace wsol {

bool CheckReport::passed() const { return std::ranges::all_of(findings, &Finding::passed); }

double tolerance_of(Precision precision) {
  switch (precision) {
    case Precision::bf16:
      return 0.05;
    case Precision::tf32:
      return 0.01;
    default:
      return 0.001;
  }
}

void compare(Finding& finding, const std::string& quantity, const at::Tensor& actual, const at::Tensor& expected) {
  double error = INFINITY;
  if (actual.defined() && expected.defined() && actual.sizes() == expected.sizes()) {
    const auto wanted = expected.detach().cpu().to(at::kDouble);
    const auto distance = (wanted - actual.detach().cpu()).norm().item<double>();
    if (std::isfinite(distance)) error = distance == 0 ? 0 : distance / wanted.norm().item<double>();
  }
  if (error > finding.error || finding.worst.empty()) {
    finding.error = error;
    finding.worst = quantity;
  }
}

}  // namespace wsol
