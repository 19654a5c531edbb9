#pragma once

#include <optional>
#include <torch/csrc/distributed/c10d/ProcessGroup.hpp>

#include "wsol/dist/failure_watch.hpp"
#include "wsol/dist/tensor_group.hpp"

namespace wsol {

struct TensorGroup::Backend {
  /// Collective.
  Backend(const Communicator& ranks, const Device& on);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend();

  /// Runs `work`, which uses the process groups. If it throws because a failed peer had them aborted, that peer's
  /// failure is the one to report, and this rank behaves as if it had been waiting for it in the Communicator.
  void run(const std::function<void()>& work) const;
  /// As `run`, for one collective on `values` that is given `sent`. Returns when it is done, or queued on a GPU.
  void run_collective(const at::Tensor& sent, const std::function<c10::intrusive_ptr<c10d::Work>()>& start);

  at::Device device;
  double patience;  ///< The seconds that NCCL may take to connect, to abort or to close.
  // NCCL runs one group's collectives in order. With a group each, the backward pass gets its batch statistics without
  // waiting for the buckets of gradients that are under way. They are one group where two could deadlock.
  c10::intrusive_ptr<c10d::ProcessGroup> gradients;
  c10::intrusive_ptr<c10d::ProcessGroup> values;
  bool was_aborted = false;           ///< Written by the watch, and so read only once that has ended.
  std::optional<FailureWatch> watch;  ///< On GPUs. On CPUs every wait is in the Communicator.
  Traffic traffic;
  std::int64_t all_reduce_calls = 0;
};

}  // namespace wsol
