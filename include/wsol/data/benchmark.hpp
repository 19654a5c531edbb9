#pragma once

// Kept for programs that include it by this path.
#include "wsol/lists/benchmark.hpp"  // IWYU pragma: export
