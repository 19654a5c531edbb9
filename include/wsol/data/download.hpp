#pragma once

// Kept for programs that include it by this path.
#include "wsol/fetch/download.hpp"  // IWYU pragma: export
