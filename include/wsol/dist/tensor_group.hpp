#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "wsol/dist/communicator.hpp"
#include "wsol/dist/device.hpp"

namespace wsol {

at::Device torch_device(const Device& device);

/// What one rank has handed to collectives, apart from gradients.
struct Traffic {
  std::int64_t collectives = 0;
  std::int64_t bytes = 0;
};

/// Collectives on tensors where they are: over MPI on CPUs, over NCCL on GPUs, where they do not make the host wait.
/// A handle that is cheap to copy. They carry no gradient, and do not queue behind those of a GradientReducer.
class TensorGroup {
 public:
  /// This process alone.
  TensorGroup() = default;
  /// Collective.
  TensorGroup(const Communicator& group, const Device& device);

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// Sums a dense float, double or int64 tensor over the group, in place. Collective.
  void all_reduce(const at::Tensor& tensor) const;
  /// Gives every rank the root's values of a dense tensor. Collective.
  void broadcast(const at::Tensor& tensor) const;
  /// Every rank's `rows`, which have one shape, joined in the order of the ranks. Collective.
  at::Tensor all_gather(const at::Tensor& rows) const;
  /// Sends rank r the next `sent_counts[r]` of `rows`, and returns the rows that arrive, `received_counts[r]` from
  /// each rank r in turn. Collective.
  at::Tensor all_to_all(const at::Tensor& rows, std::vector<std::int64_t> sent_counts,
                        std::vector<std::int64_t> received_counts) const;
  /// Waits for the device, and throws unless every collective so far has run to its end. One that NCCL broke off
  /// leaves wrong values, so call this before keeping any. Collective.
  void confirm() const;

  Traffic traffic() const;
  /// How many times this rank has called all_reduce.
  std::int64_t all_reduce_calls() const;

  struct Backend;  ///< LibTorch's process groups, which only this module sees.
  const Backend* backend() const { return backend_.get(); }

 private:
  std::shared_ptr<Backend> backend_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace wsol
