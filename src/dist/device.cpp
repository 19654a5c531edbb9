#include "wsol/dist/device.hpp"

#include <ATen/Parallel.h>
#include <ATen/cpu/Utils.h>
#include <malloc.h>

#include <cstdlib>
#include <limits>

#include "cuda.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/dist/gpu_assignment.hpp"
#include "wsol/dist/job.hpp"

namespace wsol {
namespace {

int take_gpu(const std::vector<std::string>& own_gpus, const Communicator& world) {
  const auto node = world.split_by_node();
  std::vector<std::vector<std::string>> visible;
  for (const auto& list : node.all_gather(fmt::format("{}", fmt::join(own_gpus, " ")))) {
    visible.push_back(split_words(list));
  }
  auto gpu = assign_gpus(visible)[node.rank()];
  world.together([&] {
    if (own_gpus.empty()) throw InputError("rank {} {}; or use --device cpu", world.rank(), cuda::why_absent());
    if (std::getenv("WSOL_SHARE_GPU") != nullptr) {
      // NCCL lets two ranks use one GPU only if it believes that they are on different hosts.
      ::setenv("NCCL_HOSTID", fmt::format("rank-{}", world.rank()).c_str(), 1);
      gpu = gpu.value_or(0);
    }
    if (!gpu) {
      throw InputError("a node has {} ranks but too few GPUs (rank {} sees {}, all taken); start one rank for each GPU",
                       node.size(), world.rank(), own_gpus.size());
    }
    cuda::activate(*gpu);
  });
  return *gpu;
}

/// By default glibc returns each large tensor to the kernel, and every step then pays to fault its pages in again.
void keep_freed_memory() {
  ::mallopt(M_MMAP_MAX, 0);
  ::mallopt(M_TRIM_THRESHOLD, -1);
}

}  // namespace

Device choose_device(const std::string& request, const Communicator& world) {
  const auto gpus = request == "cpu" ? std::vector<std::string>() : cuda::visible_gpus();
  Device device;
  if (world.any(request == "cuda" || !gpus.empty())) device.gpu = take_gpu(gpus, world);
  device.has_native_bf16 = !world.any(!(device.gpu ? cuda::has_native_bf16() : at::cpu::is_avx512_bf16_supported()));

  // With a GPU the cores are left to the loader.
  if (std::getenv("OMP_NUM_THREADS") == nullptr) at::set_num_threads(device.gpu ? 1 : cores_of_rank());
  keep_freed_memory();
  log::info("Device: {}{}; ranks: {}; cores of rank 0: {}", device.name(), request == "auto" ? " (chosen by auto)" : "",
            world.size(), cores_of_rank());
  if (world.any(binding_wastes_cores())) {
    log::warn(
        "ranks are bound to one core each while others are idle, which starves the loader; "
        "use mpirun --bind-to none, or --cpus-per-task in SLURM");
  }
  return device;
}

}  // namespace wsol
