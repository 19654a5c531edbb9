#pragma once

// Kept for programs that include it by this path.
#include "wsol/shards/split.hpp"  // IWYU pragma: export
