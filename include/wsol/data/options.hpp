#pragma once

// Kept for programs that include it by this path.
#include "wsol/shards/options.hpp"  // IWYU pragma: export
