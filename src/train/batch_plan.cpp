#include "wsol/train/batch_plan.hpp"

#include <algorithm>

#include "wsol/core/random.hpp"

namespace wsol {

Share share_of(std::int64_t batch_size, int rank, int ranks) {
  const auto least = batch_size / ranks;
  const auto extra = batch_size % ranks;
  return {(least * rank) + std::min<std::int64_t>(rank, extra), least + (rank < extra ? 1 : 0), batch_size};
}

EpochPlan::EpochPlan(const Options& options, int epoch)
    : options_(options),
      epoch_(epoch),
      order_(RandomStream(options.seed, "order", {epoch}).permutation(options.images)) {}

Share EpochPlan::share(std::int64_t batch, const Communicator& group) const {
  const auto images_left = options_.images - (batch * options_.batch_size);
  return share_of(std::min(options_.batch_size, images_left), group.rank(), group.size());
}

std::vector<View> EpochPlan::views(std::int64_t batch, const Share& share) const {
  std::vector<View> views;
  for (auto position = share.first; position < share.first + share.count; ++position) {
    RandomStream random(options_.seed, "view", {step(batch), position});
    views.push_back({.image = order_[(batch * options_.batch_size) + position],
                     .left = static_cast<int>(random.below(options_.crop_margin + 1)),
                     .top = static_cast<int>(random.below(options_.crop_margin + 1)),
                     .is_flipped = random.chance(0.5)});
  }
  return views;
}

}  // namespace wsol
