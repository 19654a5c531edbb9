#include "wsol/dist/share.hpp"

#include <algorithm>

namespace wsol {

Share share_of(std::int64_t batch_size, int rank, int ranks, std::int64_t unit) {
  const auto runs = (batch_size + unit - 1) / unit;
  const auto start_of = [&](std::int64_t holder) {
    const auto runs_before = (runs / ranks * holder) + std::min(holder, runs % ranks);
    return std::min(runs_before * unit, batch_size);
  };
  return {start_of(rank), start_of(rank + 1) - start_of(rank), batch_size, unit};
}

}  // namespace wsol
