#pragma once

#include "wsol/core/error.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

/// Trials and seeds are compared by their localization, so this throws an InputError for a split that gives none.
inline void require_truth_to_compare(const Split& split) {
  if (split.truth_kind() != TruthKind::none) return;
  throw InputError("{} {} has no boxes or masks, so runs cannot be compared; train a single run, or add some",
                   split.dataset(), split.name());
}

}  // namespace wsol
