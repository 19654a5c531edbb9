#include "norm_groups.hpp"

#include <ATen/ATen.h>

#include <algorithm>

namespace wsol {
namespace {

/// A piece, by its positions in the whole batch.
struct Stretch {
  std::int64_t first;
  std::int64_t count;
};

std::vector<Stretch> cut_at_groups(const Share& share, std::int64_t group_size) {
  std::vector<Stretch> stretches;
  const auto end = share.first + share.count;
  for (auto first = share.first; first < end; first += stretches.back().count) {
    const auto end_of_group = (first / group_size + 1) * group_size;
    stretches.push_back({first, std::min(end, end_of_group) - first});
  }
  return stretches;
}

}  // namespace

NormGroups::NormGroups(const Pass& pass, at::Device device) {
  const auto group_size = pass.norm_group_size > 0 ? pass.norm_group_size : pass.batch_size;
  std::vector<std::vector<Stretch>> by_rank;
  for (int rank = 0; rank < pass.group.size(); ++rank) {
    const auto& stretches = by_rank.emplace_back(cut_at_groups(pass.share_of_rank(rank), group_size));
    rows_per_rank = std::max(rows_per_rank, std::ssize(stretches));
    if (!stretches.empty() && stretches.front().first % group_size != 0) span_ranks = true;
  }

  for (const auto& own : by_rank[pass.group.rank()]) {
    const auto group = own.first / group_size;
    auto& piece =
        pieces.emplace_back(Piece{.first = own.first - pass.first_position,
                                  .count = own.count,
                                  .is_in_first_group = group == 0,
                                  .group_size = std::min(group_size, pass.batch_size - (group * group_size))});
    if (!span_ranks) continue;
    std::vector<std::int64_t> rows;
    std::vector<float> samples;
    for (std::int64_t rank = 0; rank < std::ssize(by_rank); ++rank) {
      for (std::int64_t index = 0; index < std::ssize(by_rank[rank]); ++index) {
        if (by_rank[rank][index].first / group_size != group) continue;
        rows.push_back((rank * rows_per_rank) + index);
        samples.push_back(static_cast<float>(by_rank[rank][index].count));
      }
    }
    piece.rows_of_group = upload(at::tensor(rows), device);
    piece.samples_of_group = upload(at::tensor(samples), device);
  }
}

}  // namespace wsol
