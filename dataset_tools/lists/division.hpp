#pragma once

#include <map>

#include "omissions.hpp"
#include "photo.hpp"

namespace wsol {

/// Photos by class name, and those by split. No entry is empty.
using Division = std::map<std::string, std::map<std::string, Photos>>;

struct Shares {
  double val = 0.1;
  double test = 0.2;
  std::int64_t seed = 0;
};

/// Photos that have no split go to train. With `needs_truth`, those of val and test that have none are left out.
Division divide(Photos photos, bool needs_truth, Omissions& omissions);

/// Makes val and test, where they are lacking, from a seeded share of each class's train images that have truth. One
/// image of a class always stays. Returns the splits that it made.
std::vector<std::string> hold_out(Division& division, const Shares& shares);

}  // namespace wsol
