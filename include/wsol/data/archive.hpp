#pragma once

// Kept for programs that include it by this path.
#include "wsol/fetch/archive.hpp"  // IWYU pragma: export
