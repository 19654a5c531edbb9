#include "wsol/models/pass.hpp"

#include <ATen/ATen.h>

namespace wsol {

void Pass::begin_step(std::int64_t new_step, const Share& share) {
  step = new_step;
  first_position = share.first;
  batch_size = share.batch_size;
  share_unit = share.unit;
  norm_groups.reset();
}

at::Tensor Pass::whole_batch(const at::Tensor& rows) const {
  auto shape = rows.sizes().vec();
  shape.front() = batch_size;
  // A sum of one value and zeros is exact, and needs no special case for unequal shares.
  auto all = rows.new_zeros(shape, rows.scalar_type() == at::kBFloat16 ? at::kFloat : rows.scalar_type());
  all.narrow(0, first_position, rows.size(0)).copy_(rows.detach());
  group.all_reduce(all);
  return all.to(rows.scalar_type());
}

at::Tensor Pass::take_rows(const at::Tensor& rows, std::span<const std::int64_t> sources) const {
  const auto holds = [](const Share& share, std::int64_t position) {
    return position >= share.first && position < share.first + share.count;
  };
  const auto own = share_of_rank(group.rank());
  // Between two ranks, rows travel in the order of the positions that want them.
  std::vector<std::int64_t> rows_to_send;
  std::vector<std::int64_t> sent_counts(group.size());
  std::vector<std::int64_t> received_counts(group.size());
  std::vector<std::int64_t> order_of_arrival(own.count);
  std::int64_t arrivals = 0;
  for (int rank = 0; rank < group.size(); ++rank) {
    const auto theirs = share_of_rank(rank);
    for (const auto source : sources.subspan(theirs.first, theirs.count)) {
      if (!holds(own, source)) continue;
      rows_to_send.push_back(source - own.first);
      ++sent_counts[rank];
    }
    for (std::int64_t index = 0; index < own.count; ++index) {
      if (!holds(theirs, sources[own.first + index])) continue;
      order_of_arrival[index] = arrivals++;
      ++received_counts[rank];
    }
  }
  const auto pick = [](const at::Tensor& from, const std::vector<std::int64_t>& indices) {
    return from.index_select(0, upload(at::tensor(indices), from.device()));
  };
  return pick(group.all_to_all(pick(rows.detach(), rows_to_send), sent_counts, received_counts), order_of_arrival);
}

at::Tensor upload(const at::Tensor& host, at::Device device) {
  if (host.numel() == 0) return host.to(device);
  return device.is_cpu() ? host : host.pin_memory().to(device, host.scalar_type(), /*non_blocking=*/true);
}

}  // namespace wsol
