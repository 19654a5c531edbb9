#pragma once

// Kept for programs that include it by this path.
#include "wsol/images/image.hpp"        // IWYU pragma: export
#include "wsol/shards/maintenance.hpp"  // IWYU pragma: export
#include "wsol/shards/split.hpp"        // IWYU pragma: export
