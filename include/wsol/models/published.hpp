#pragma once

#include <string>

#include "wsol/models/safetensors.hpp"

namespace wsol {

class Communicator;

/// The weights that `source` names (see find_weight_files), as load_pretrained takes them: shards are joined, and the
/// text of each file of settings is in the metadata under its name. The root alone downloads and reads. Collective.
Safetensors read_published_weights(const std::string& source, const Communicator& group);

}  // namespace wsol
