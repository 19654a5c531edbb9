#include "wsol/dist/tensor_group.hpp"

#include "cuda.hpp"
#include "mpi_backend.hpp"
#include "tensor_backend.hpp"
#include "wsol/dist/rendezvous.hpp"

namespace wsol {
namespace {

/// Twice MPI's, so that a rank waiting there, which can name the one that hangs, speaks first.
std::chrono::milliseconds nccl_timeout(const Communicator& group) {
  if (group.timeout_seconds() == 0) return std::chrono::weeks(1);
  return std::chrono::milliseconds(static_cast<std::int64_t>(2000 * group.timeout_seconds()));
}

}  // namespace

at::Device torch_device(const Device& device) {
  return device.gpu ? at::Device(at::kCUDA, static_cast<c10::DeviceIndex>(*device.gpu)) : at::Device(at::kCPU);
}

TensorGroup::TensorGroup(const Communicator& group, const Device& device) : size_(group.size()) {
  if (size_ == 1) return;
  const auto type = device.gpu ? c10d::ProcessGroup::NCCL : c10d::ProcessGroup::CUSTOM;
  const auto transport = device.gpu
                             ? cuda::make_nccl_backend(open_rendezvous(group), group.rank(), size_, nccl_timeout(group))
                             : make_mpi_backend(group);
  backend_ = std::make_shared<Backend>(c10::make_intrusive<c10d::ProcessGroup>(group.rank(), size_));
  backend_->process_group->setBackend(torch_device(device).type(), type, transport);
  backend_->process_group->setDefaultBackend(type);
}

void TensorGroup::all_reduce(const at::Tensor& tensor) const {
  if (size_ == 1) return;
  ++backend_->all_reduce_calls;
  std::vector tensors{tensor.detach()};
  backend_->process_group->allreduce(tensors)->wait();
}

void TensorGroup::broadcast(const at::Tensor& tensor) const {
  if (size_ == 1) return;
  std::vector tensors{tensor.detach()};
  backend_->process_group->broadcast(tensors)->wait();
}

std::int64_t TensorGroup::all_reduce_calls() const { return backend_ ? backend_->all_reduce_calls : 0; }

}  // namespace wsol
