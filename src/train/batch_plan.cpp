#include "wsol/train/batch_plan.hpp"

#include <algorithm>

#include "wsol/core/random.hpp"

namespace wsol {

std::int64_t share_unit(std::int64_t batch_size, std::int64_t norm_group_size, int ranks) {
  return norm_group_size > 0 && batch_size % (norm_group_size * ranks) == 0 ? norm_group_size : 1;
}

EpochPlan::EpochPlan(const Options& options, int epoch)
    : options_(options),
      epoch_(epoch),
      order_(RandomStream(options.seed, "order", {epoch}).permutation(options.images)) {}

Share EpochPlan::share(std::int64_t batch, const Communicator& group) const {
  const auto images_left = options_.images - (batch * options_.batch_size);
  return share_of(std::min(options_.batch_size, images_left), group.rank(), group.size(),
                  share_unit(options_.batch_size, options_.norm_group_size, group.size()));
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
