#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <memory>

#include "wsol/dist/communicator.hpp"
#include "wsol/dist/device.hpp"

namespace wsol {

at::Device torch_device(const Device& device);

/// Collectives on tensors where they are: over MPI on CPUs, over NCCL on GPUs, where they do not make the host wait.
/// A handle that is cheap to copy. They carry no gradient.
class TensorGroup {
 public:
  /// This process alone.
  TensorGroup() = default;
  /// Collective.
  TensorGroup(const Communicator& group, const Device& device);

  int size() const { return size_; }
  /// Sums a dense float, double or int64 tensor over the group, in place. Collective.
  void all_reduce(const at::Tensor& tensor) const;
  /// Gives every rank the root's values of a dense tensor. Collective.
  void broadcast(const at::Tensor& tensor) const;
  /// How many times this rank has called all_reduce.
  std::int64_t all_reduce_calls() const;

  struct Backend;  ///< LibTorch's process group, which only this module sees.
  const Backend* backend() const { return backend_.get(); }

 private:
  std::shared_ptr<Backend> backend_;
  int size_ = 1;
};

}  // namespace wsol
