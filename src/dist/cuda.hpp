#pragma once

#include <chrono>
#include <string>
#include <torch/csrc/distributed/c10d/Backend.hpp>
#include <torch/csrc/distributed/c10d/Store.hpp>
#include <vector>

/// All that needs CUDA's headers, and so all that only a real GPU runs: keep it small. CMake builds cuda.cpp if
/// LibTorch has CUDA, and cuda_absent.cpp otherwise. tests/simulated has a third version.
namespace wsol::cuda {

struct Gpu {
  std::string model;
  bool has_native_bf16 = false;
};

struct NcclOptions {
  int rank;
  int size;
  std::chrono::milliseconds timeout;  ///< For a collective that has been queued.
  bool is_blocking;
};

/// The UUIDs of the GPUs that this process can see, by index.
std::vector<std::string> visible_gpus();
/// Completes "rank N ...", for when there are none.
std::string why_absent();
/// Makes this the process's GPU.
Gpu activate(int index);
/// 22705 for 2.27.5.
int nccl_version();
/// A communicator on the active GPU. It connects now or on first use, depending on the release. Collective.
c10::intrusive_ptr<c10d::Backend> make_nccl_backend(const c10::intrusive_ptr<c10d::Store>& store,
                                                    const NcclOptions& options);

}  // namespace wsol::cuda
