#pragma once

#include <vector>

#include "wsol/models/pass.hpp"

namespace wsol {

/// How one step's batch-norm groups lie over the ranks. A piece is the part of one group that one rank holds.
///
/// When a group spans ranks, each rank contributes `rows_per_rank` rows to an all-gather: one for each of its pieces,
/// and then padding.
struct NormGroups {
  NormGroups(const Pass& pass, at::Device device);

  struct Piece {
    std::int64_t first;  ///< In this rank's samples.
    std::int64_t count;
    bool is_in_first_group;
    std::int64_t group_size;
    at::Tensor rows_of_group;     ///< Those of the all-gather that belong to its group.
    at::Tensor samples_of_group;  ///< How many samples each of those rows stands for.
  };

  std::vector<Piece> pieces;  ///< This rank's. Their tensors are made only if a group spans ranks.
  bool span_ranks = false;
  std::int64_t rows_per_rank = 0;
};

}  // namespace wsol
