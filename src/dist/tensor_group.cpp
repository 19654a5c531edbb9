#include "wsol/dist/tensor_group.hpp"

#include <ATen/ATen.h>

#include <numeric>

#include "deadline.hpp"
#include "libtorch_versions.hpp"
#include "mpi_backend.hpp"
#include "nccl.hpp"
#include "tensor_backend.hpp"

namespace wsol {
namespace {

c10::intrusive_ptr<c10d::ProcessGroup> make_process_group(const Communicator& group, at::Device device) {
  const auto type = device.is_cuda() ? c10d::ProcessGroup::NCCL : c10d::ProcessGroup::CUSTOM;
  auto process_group = c10::make_intrusive<c10d::ProcessGroup>(group.rank(), group.size());
  process_group->setBackend(device.type(), type,
                            device.is_cuda() ? nccl::make_backend(group) : make_mpi_backend(group));
  process_group->setDefaultBackend(type);
  return process_group;
}

/// Options that keep a collective on the stream that computes, which saves two hand-overs between streams.
template <typename Options>
Options in_stream() {
  Options options;
  options.asyncOp = false;
  return options;
}

at::Tensor empty_rows(const at::Tensor& like, std::int64_t count) {
  auto shape = like.sizes().vec();
  shape.front() = count;
  return like.new_empty(shape);
}

}  // namespace

at::Device torch_device(const Device& device) {
  return device.gpu ? at::Device(at::kCUDA, static_cast<c10::DeviceIndex>(*device.gpu)) : at::Device(at::kCPU);
}

TensorGroup::Backend::Backend(const Communicator& ranks, const Device& on)
    : device(torch_device(on)), patience(nccl::patience_seconds(ranks)), gradients(make_process_group(ranks, device)) {
  values = device.is_cuda() && nccl::orders_communicators() ? make_process_group(ranks, device) : gradients;
  if (!device.is_cuda()) return;
  ranks.barrier();  // Until each has a watch, a rank that failed can reach the others only in MPI.
  watch.emplace(ranks, [this] {
    const Deadline deadline(patience, "NCCL's abort after a rank's failure");
    was_aborted = true;
    // Both at once, since aborting one may wait for the device, which may be inside the other's collective.
    const std::jthread beside([this] { gradients->abort(); });
    values->abort();
  });
}

TensorGroup::Backend::~Backend() {
  if (!watch) return;
  // An orderly shutdown waits for the other ranks, which after an error may never come. NCCL wants all to abort.
  if (std::uncaught_exceptions() > 0) watch->announce_failure();
  watch.reset();
  if (was_aborted) return;
  const Deadline deadline(patience, "closing NCCL's connections");
  gradients->shutdown();
  values->shutdown();
}

void TensorGroup::Backend::run(const std::function<void()>& work) const {
  try {
    work();
  } catch (const Abandoned&) {
    throw;
  } catch (const std::exception&) {
    if (watch && watch->has_failure()) watch->await_outcome();
    throw;
  }
}

void TensorGroup::Backend::run_collective(const at::Tensor& sent,
                                          const std::function<c10::intrusive_ptr<c10d::Work>()>& start) {
  ++traffic.collectives;
  traffic.bytes += static_cast<std::int64_t>(sent.nbytes());
  run([&] {
    if (const auto work = start()) work->wait();  // NCCL returns none for a collective on the stream that computes.
  });
}

TensorGroup::TensorGroup(const Communicator& group, const Device& device) : rank_(group.rank()), size_(group.size()) {
  if (size_ == 1) return;
  backend_ = std::make_shared<Backend>(group, device);
  if (!device.gpu) return;
  // NCCL connects on first use, and each pair of ranks on their first exchange. In a step, memory is shortest.
  const Deadline deadline(backend_->patience, "connecting the GPUs");
  const std::vector<std::int64_t> one_each(size_, 1);
  all_to_all(at::zeros({size_}, backend_->device), one_each, one_each);
  confirm();
  backend_->traffic = {};
}

void TensorGroup::all_reduce(const at::Tensor& tensor) const {
  if (size_ == 1) return;
  ++backend_->all_reduce_calls;
  std::vector tensors{tensor.detach()};
  backend_->run_collective(tensor,
                           [&] { return backend_->values->allreduce(tensors, in_stream<c10d::AllreduceOptions>()); });
}

void TensorGroup::broadcast(const at::Tensor& tensor) const {
  if (size_ == 1) return;
  std::vector tensors{tensor.detach()};
  backend_->run_collective(tensor,
                           [&] { return backend_->values->broadcast(tensors, in_stream<c10d::BroadcastOptions>()); });
}

at::Tensor TensorGroup::all_gather(const at::Tensor& rows) const {
  auto own = rows.detach().contiguous();
  if (size_ == 1) return own;
  auto all = empty_rows(own, size_ * own.size(0));
  backend_->run_collective(
      own, [&] { return libtorch::all_gather(*backend_->values, all, own, in_stream<c10d::AllgatherOptions>()); });
  return all;
}

at::Tensor TensorGroup::all_to_all(const at::Tensor& rows, std::vector<std::int64_t> sent_counts,
                                   std::vector<std::int64_t> received_counts) const {
  auto sent = rows.detach().contiguous();
  if (size_ == 1) return sent;
  auto received = empty_rows(sent, std::reduce(received_counts.begin(), received_counts.end()));
  backend_->run_collective(sent, [&] {
    return libtorch::all_to_all(*backend_->values, received, sent, received_counts, sent_counts,
                                in_stream<c10d::AllToAllOptions>());
  });
  return received;
}

void TensorGroup::confirm() const {
  if (size_ == 1) return;
  // A group that was aborted throws on its next use, and one that is aborted during this use gives another sum.
  backend_->run([&] {
    for (const auto& process_group : {backend_->gradients, backend_->values}) {
      std::vector ones{at::ones({1}, backend_->device)};
      process_group->allreduce(ones)->wait();
      if (ones.front().item<double>() != size_) throw Error("a collective between the GPUs was broken off");
    }
  });
}

Traffic TensorGroup::traffic() const { return backend_ ? backend_->traffic : Traffic(); }

std::int64_t TensorGroup::all_reduce_calls() const { return backend_ ? backend_->all_reduce_calls : 0; }

}  // namespace wsol
