#pragma once

#include <torch/csrc/distributed/c10d/ProcessGroup.hpp>

#include "wsol/dist/tensor_group.hpp"

namespace wsol {

struct TensorGroup::Backend {
  ~Backend() {
    if (process_group->getBackendType() != c10d::ProcessGroup::NCCL) return;
    // An orderly shutdown waits for the other ranks, which after an error may never come.
    if (std::uncaught_exceptions() > 0) {
      process_group->abort();
    } else {
      process_group->shutdown();
    }
  }

  c10::intrusive_ptr<c10d::ProcessGroup> process_group;
  std::int64_t all_reduce_calls = 0;
};

}  // namespace wsol
