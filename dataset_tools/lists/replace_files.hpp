#pragma once

#include <functional>
#include <vector>

#include "wsol/core/files.hpp"

namespace wsol::listing {

/// Replaces the files that have these `names` under `folder` with those that `write` makes in the folder that it is
/// given, and removes those that it does not make. Other files stay. Wherever this is stopped, a reader finds all the
/// earlier files or all the new ones. The caller must hold the folder's lock.
///
/// Each name first becomes a link that leads through .replacing/current to a copy of its earlier file. One rename then
/// turns `current` to the new files, which lastly take the links' places. Exchanging two folders would be simpler, but
/// NFS and Lustre cannot do it.
void replace_files(const fs::path& folder, const std::vector<fs::path>& names,
                   const std::function<void(const fs::path& aside)>& write);

}  // namespace wsol::listing
