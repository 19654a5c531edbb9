#include "cuda.hpp"

#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAFunctions.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <span>
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>

namespace wsol::cuda {

std::vector<std::string> visible_gpus() {
  std::vector<std::string> uuids;
  for (c10::DeviceIndex index = 0; index < c10::cuda::device_count(); ++index) {
    const auto uuid = std::as_bytes(std::span(at::cuda::getDeviceProperties(index)->uuid.bytes));
    uuids.push_back(fmt::format("{:02x}", fmt::join(uuid, "")));
  }
  return uuids;
}

std::string why_absent() { return "sees no GPU. Check the driver, CUDA_VISIBLE_DEVICES and the job's GPU request"; }

void activate(int index) {
  c10::cuda::set_device(static_cast<c10::DeviceIndex>(index));
  at::globalContext().setBenchmarkCuDNN(true);
}

bool has_native_bf16() { return at::cuda::getCurrentDeviceProperties()->major >= 8; }

c10::intrusive_ptr<c10d::Backend> make_nccl_backend(const c10::intrusive_ptr<c10d::Store>& store, int rank, int size,
                                                    std::chrono::milliseconds timeout) {
  // On a failure, stop the collectives and leave the process alone, so that a sweep can go on to its next trial. The
  // next call then throws.
  ::setenv("TORCH_NCCL_ASYNC_ERROR_HANDLING", "2", /*replace=*/1);
  auto options = c10d::ProcessGroupNCCL::Options::create();
  options->timeout = timeout;
  return c10::make_intrusive<c10d::ProcessGroupNCCL>(store, rank, size, options);
}

}  // namespace wsol::cuda
