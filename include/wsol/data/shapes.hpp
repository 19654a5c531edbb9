#pragma once

// Kept for programs that include it by this path.
#include "wsol/shards/shapes.hpp"  // IWYU pragma: export
