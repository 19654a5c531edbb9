#pragma once

// Kept for programs that include it by this path.
#include "wsol/lists/string_table.hpp"  // IWYU pragma: export
