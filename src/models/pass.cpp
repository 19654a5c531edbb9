#include "wsol/models/pass.hpp"

#include <ATen/ATen.h>

namespace wsol {

at::Tensor Pass::whole_batch(const at::Tensor& rows) const {
  auto shape = rows.sizes().vec();
  shape.front() = batch_size;
  // A sum of one value and zeros is exact, and needs no special case for unequal shares.
  auto all = rows.new_zeros(shape, rows.scalar_type() == at::kBFloat16 ? at::kFloat : rows.scalar_type());
  all.narrow(0, first_position, rows.size(0)).copy_(rows.detach());
  group.all_reduce(all);
  return all.to(rows.scalar_type());
}

at::Tensor upload(const at::Tensor& host, at::Device device) {
  return device.is_cpu() ? host : host.pin_memory().to(device, host.scalar_type(), /*non_blocking=*/true);
}

}  // namespace wsol
