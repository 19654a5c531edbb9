#pragma once

#include <string>
#include <vector>

#include "wsol/records/provenance.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

/// For Result::notes: what data the maps' networks have seen. `source` is MapSource::description().
std::vector<std::string> notes_on_origin(const Provenance& model, const Settings& source, const Split& scored);

}  // namespace wsol
