#pragma once

#include <chrono>
#include <string>
#include <torch/csrc/distributed/c10d/Backend.hpp>
#include <torch/csrc/distributed/c10d/Store.hpp>
#include <vector>

/// All that needs CUDA's headers. CMake builds cuda.cpp if LibTorch has CUDA, and cuda_absent.cpp otherwise.
namespace wsol::cuda {

/// The UUIDs of the GPUs that this process can see, by index.
std::vector<std::string> visible_gpus();
/// Completes "rank N ...", for when there are none.
std::string why_absent();
/// Makes this the process's GPU.
void activate(int index);
/// Of the active GPU.
bool has_native_bf16();
c10::intrusive_ptr<c10d::Backend> make_nccl_backend(const c10::intrusive_ptr<c10d::Store>& store, int rank, int size,
                                                    std::chrono::milliseconds timeout);

}  // namespace wsol::cuda
