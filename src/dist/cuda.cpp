#include "cuda.hpp"

#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAFunctions.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <span>

#define WSOL_USES_NCCL
#include "libtorch_versions.hpp"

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
  static int backends_made = 0;  // Every rank of a group has made equally many, so they agree on the name.
  auto options = libtorch::NcclBackend::Options::create();
  options->timeout = timeout;
  options->group_name = std::to_string(backends_made++);
  auto backend = c10::make_intrusive<libtorch::NcclBackend>(store, rank, size, options);
  if (libtorch::nccl_connects_when_bound) backend->setBoundDeviceId(at::Device(at::kCUDA, c10::cuda::current_device()));
  return backend;
}

}  // namespace wsol::cuda
