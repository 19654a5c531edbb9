#include "cuda.hpp"

#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAFunctions.h>
#include <fmt/ranges.h>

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

Gpu activate(int index) {
  c10::cuda::set_device(static_cast<c10::DeviceIndex>(index));
  const auto* properties = at::cuda::getCurrentDeviceProperties();
  return {properties->name, properties->major >= 8};
}

int nccl_version() { return c10d::getNcclVersionNumber(); }

c10::intrusive_ptr<c10d::Backend> make_nccl_backend(const c10::intrusive_ptr<c10d::Store>& store,
                                                    const NcclOptions& options) {
  static int backends_made = 0;  // Every rank of a group has made equally many, so they agree on the name.
  auto settings = libtorch::NcclBackend::Options::create();
  settings->timeout = options.timeout;
  settings->group_name = std::to_string(backends_made++);
  settings->config.blocking = options.is_blocking ? 1 : 0;
  auto backend = c10::make_intrusive<libtorch::NcclBackend>(store, options.rank, options.size, settings);
  backend->setBoundDeviceId(at::Device(at::kCUDA, c10::cuda::current_device()));
  return backend;
}

}  // namespace wsol::cuda
