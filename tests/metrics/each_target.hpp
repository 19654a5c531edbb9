#pragma once

#include <functional>

#include "../../src/metrics/vector_loops.hpp"
#include "support/support.hpp"

namespace wsol::test {

/// Runs `check` with the loops that any processor has, and with AVX2 if this one has it.
inline void on_each_instruction_set(const std::function<void()>& check) {
  {
    SCOPED_TRACE("portable");
    vector_loops::allow_avx2(false);
    check();
  }
  if (vector_loops::allow_avx2(true)) {
    SCOPED_TRACE("AVX2");
    check();
  }
}

}  // namespace wsol::test
