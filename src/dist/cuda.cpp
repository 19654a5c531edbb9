#include "cuda.hpp"

#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAFunctions.h>
#include <fmt/ranges.h>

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
  at::globalContext().setAllowTF32CuDNN(false);  // So that fp32, which evaluation always uses, is fp32.
}

bool has_native_bf16() { return at::cuda::getCurrentDeviceProperties()->major >= 8; }

c10::intrusive_ptr<c10d::Backend> make_nccl_backend(const c10::intrusive_ptr<c10d::Store>& store, int rank, int size,
                                                    std::chrono::milliseconds timeout) {
  auto options = c10d::ProcessGroupNCCL::Options::create();
  options->timeout = timeout;
  return c10::make_intrusive<c10d::ProcessGroupNCCL>(store, rank, size, options);
}

}  // namespace wsol::cuda
