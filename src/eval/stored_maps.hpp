#pragma once

#include "wsol/eval/sources.hpp"

namespace wsol {

/// The source that reads `options.scoremap_root`.
std::unique_ptr<MapSource> open_stored_maps(const SourceOptions& options);

}  // namespace wsol
