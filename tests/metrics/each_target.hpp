#pragma once

#include <hwy/targets.h>

#include <cstdint>
#include <functional>

#include "support/support.hpp"

namespace wsol::test {

/// Runs `check` as if each of this processor's instruction sets in turn were its best.
inline void on_each_instruction_set(const std::function<void()>& check) {
  const auto supported = hwy::SupportedTargets();
  for (const std::int64_t target : {HWY_AVX3, HWY_AVX2, HWY_SSE2, HWY_NEON_WITHOUT_AES}) {
    if ((supported & target) == 0) continue;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace wsol::test
