#pragma once

// Kept for programs that include it by this path.
#include "wsol/images/draw.hpp"      // IWYU pragma: export
#include "wsol/shards/pictures.hpp"  // IWYU pragma: export
