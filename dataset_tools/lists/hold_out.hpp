#pragma once

#include "history.hpp"
#include "omissions.hpp"

namespace wsol::listing {

inline constexpr double default_val_share = 0.1;
inline constexpr double default_test_share = 0.2;

/// What `hold_out` did.
struct HeldOut {
  std::map<std::string, std::string> origins;  ///< For each split that was held out, the one that it is from.
  std::int64_t kept = 0;                       ///< Images that have the split of the earlier lists.
};

/// Gives every photo its final split, and adds them to `history`.
///
/// Where the dataset gives no val or no test, they are a seeded share of each class's images that have truth. Images
/// keep the split that `history` has for them, unless the seed or that split's share is changed, so only new images
/// make up what a share lacks. Copies of a photograph are never in two splits. With `needs_truth`, images of val and
/// test that have none are left out.
HeldOut hold_out(Photos& photos, const Shares& given, bool needs_truth, History& history, Omissions& omissions);

}  // namespace wsol::listing
