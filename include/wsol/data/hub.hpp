#pragma once

// Kept for programs that include it by this path.
#include "wsol/fetch/hub.hpp"  // IWYU pragma: export
