#pragma once

#include <torch/csrc/distributed/c10d/Backend.hpp>

#include "wsol/dist/communicator.hpp"

namespace wsol {

/// LibTorch's collectives for dense CPU tensors: those that TensorGroup calls. Each is complete when it returns,
/// because on a CPU no idle core is left to move the data in the background.
c10::intrusive_ptr<c10d::Backend> make_mpi_backend(const Communicator& group);

}  // namespace wsol
