// Installs the simulated GPU before main, and shows it to the product in place of src/dist/cuda.cpp.
#include "dist/cuda.hpp"

#include <ATen/detail/CUDAHooksInterface.h>
#include <unistd.h>

#include "memory.hpp"
#include "nccl.hpp"
#include "operators.hpp"
#include "timeline.hpp"

namespace wsol {
namespace {

struct Hooks : at::CUDAHooksInterface {
  void init() const override {}
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasCUDA() const override { return true; }
  int getNumGPUs() const override { return 1; }
  c10::DeviceIndex deviceCount() const override { return 1; }
  bool hasPrimaryContext(c10::DeviceIndex /*index*/) const override { return true; }
  bool isPinnedPtr(const void* data) const override { return simulated::is_pinned(data); }
  c10::Allocator* getPinnedMemoryAllocator() const override { return simulated::pinned_allocator(); }
};

[[maybe_unused]] const bool is_installed = [] {
  at::CUDAHooksRegistry()->Register("CUDAHooks", [](at::CUDAHooksArgs) { return std::make_unique<Hooks>(); });
  c10::SetAllocator(c10::kCUDA, simulated::device_allocator());
  simulated::install_timeline();
  simulated::install_operators();
  return true;
}();

}  // namespace

/// Each process has a card of its own.
std::vector<std::string> cuda::visible_gpus() { return {"simulated-" + std::to_string(::getpid())}; }

std::string cuda::why_absent() { return "sees no simulated GPU"; }

cuda::Gpu cuda::activate(int /*index*/) { return {"simulated", /*has_native_bf16=*/true}; }

int cuda::nccl_version() { return simulated::nccl_release(); }

c10::intrusive_ptr<c10d::Backend> cuda::make_nccl_backend(const c10::intrusive_ptr<c10d::Store>& store,
                                                          const NcclOptions& options) {
  return simulated::make_nccl(store, options);
}

}  // namespace wsol
