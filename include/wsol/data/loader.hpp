#pragma once

// Kept for programs that include it by this path.
#include "wsol/shards/loader.hpp"  // IWYU pragma: export
