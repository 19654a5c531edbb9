#pragma once

#include <cstdint>
#include <vector>

#include "wsol/dist/share.hpp"
#include "wsol/shards/loader.hpp"

namespace wsol {

/// The run of samples in which batches are dealt out: a whole batch-norm group if a full batch gives every rank the
/// same number of them, so that no group spans ranks, and otherwise 1.
std::int64_t share_unit(std::int64_t batch_size, std::int64_t norm_group_size, int ranks);

/// Which image each position of each batch of an epoch holds, and how it is cropped and flipped. This depends on the
/// seed, the epoch and the position, and on nothing else. The last, smaller batch is kept.
class EpochPlan {
 public:
  struct Options {
    std::uint64_t seed;
    std::int64_t images;
    std::int64_t batch_size;
    int crop_margin;  ///< resize_size - crop_size.
    std::int64_t norm_group_size = 0;
  };
  /// Epochs count from 1.
  EpochPlan(const Options& options, int epoch);

  std::int64_t batch_count() const { return (options_.images + options_.batch_size - 1) / options_.batch_size; }
  /// The number of steps that the run has made before this batch.
  std::int64_t step(std::int64_t batch) const { return ((epoch_ - 1) * batch_count()) + batch; }
  Share share(std::int64_t batch, const Communicator& group) const;
  std::vector<View> views(std::int64_t batch, const Share& share) const;

 private:
  Options options_;
  int epoch_;
  std::vector<std::int64_t> order_;
};

}  // namespace wsol
