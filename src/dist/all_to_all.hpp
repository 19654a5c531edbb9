#pragma once

#include <cstddef>
#include <vector>

#include "wsol/dist/communicator.hpp"

namespace wsol {

/// Rows of equal length, stored one after another in the order of the ranks that they go to or come from.
struct RowsByRank {
  void* data;
  std::vector<int> counts;
};

/// Sends each rank its rows of `sent`, and fills `received`. The group has two or more ranks. Collective.
void all_to_all(const Communicator& group, const RowsByRank& sent, const RowsByRank& received, std::size_t row_bytes);

}  // namespace wsol
