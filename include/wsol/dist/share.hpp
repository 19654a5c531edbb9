#pragma once

#include <cstdint>

namespace wsol {

/// A rank's consecutive positions in a batch.
struct Share {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t batch_size = 0;
  std::int64_t unit = 1;  ///< The batch was dealt out in runs of this many samples.
};

/// Deals a batch out in runs of `unit` samples, of which only the last may be shorter. Shares differ by at most one
/// run, and the lower ranks have the larger ones, so rank 0 is never empty.
Share share_of(std::int64_t batch_size, int rank, int ranks, std::int64_t unit = 1);

}  // namespace wsol
