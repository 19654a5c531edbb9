#include "wsol/dist/device.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <malloc.h>

#include <cstdlib>
#include <limits>

#include "cuda.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/core/version.hpp"
#include "wsol/dist/gpu_assignment.hpp"
#include "wsol/dist/job.hpp"
#include "wsol/dist/precision.hpp"

namespace wsol {
namespace {

Device take_gpu(const std::vector<std::string>& own_gpus, bool may_share, const Communicator& world) {
  const auto node = world.split_by_node();
  std::vector<std::vector<std::string>> visible;
  for (const auto& list : node.all_gather(fmt::format("{}", fmt::join(own_gpus, " ")))) {
    visible.push_back(split_words(list));
  }
  auto gpu = assign_gpus(visible)[node.rank()];
  const bool shares = may_share && world.any(!gpu);
  cuda::Gpu taken;
  world.together([&] {
    if (own_gpus.empty()) throw InputError("rank {} {}; or use --device cpu", world.rank(), cuda::why_absent());
    if (shares) {
      // NCCL lets two ranks use one GPU only if it believes that they are on different hosts.
      ::setenv("NCCL_HOSTID", fmt::format("rank-{}", world.rank()).c_str(), 1);
      if (node.size() == world.size()) ::setenv("NCCL_SOCKET_IFNAME", "lo", /*replace=*/0);
      gpu = gpu.value_or(node.rank() % static_cast<int>(own_gpus.size()));
      log::warn("there are more ranks than GPUs, so ranks share them and speeds mean little");
    }
    if (!gpu) {
      throw InputError(
          "a node has {} ranks but too few GPUs (rank {} sees {}, all taken); start one rank for each GPU, "
          "or set WSOL_SHARE_GPU=1 for a test",
          node.size(), world.rank(), own_gpus.size());
    }
    taken = cuda::activate(*gpu);
  });
  at::globalContext().setBenchmarkCuDNN(true);
  add_to_versions("gpu", taken.model);
  return {gpu, taken.has_native_bf16};
}

/// By default glibc returns each large tensor to the kernel, and every step then pays to fault its pages in again.
void keep_freed_memory() {
  ::mallopt(M_MMAP_MAX, 0);
  ::mallopt(M_TRIM_THRESHOLD, -1);
}

}  // namespace

Device choose_device(const std::string& request, const Communicator& world, bool may_share_gpus) {
  const auto gpus = request == "cpu" ? std::vector<std::string>() : cuda::visible_gpus();
  Device device{.has_native_bf16 = __builtin_cpu_supports("avx512bf16") != 0};
  if (world.any(request == "cuda" || !gpus.empty())) {
    device = take_gpu(gpus, world.any(may_share_gpus || std::getenv("WSOL_SHARE_GPU") != nullptr), world);
  }
  device.has_native_bf16 = !world.any(!device.has_native_bf16);

  // With a GPU the cores are left to the loader.
  if (std::getenv("OMP_NUM_THREADS") == nullptr) at::set_num_threads(device.gpu ? 1 : cores_of_rank());
  keep_freed_memory();
  allow_tf32(false);  // LibTorch starts with it on for convolutions, and fp32 must mean fp32.
  log::info("Device: {}{}{}; ranks: {}; cores of rank 0: {}", device.name(),
            device.gpu ? ", " + versions().at("gpu") : "", request == "auto" ? " (chosen by auto)" : "", world.size(),
            cores_of_rank());
  if (world.any(binding_wastes_cores())) {
    log::warn(
        "ranks are bound to one core each while others are idle, which starves the loader; "
        "use mpirun --bind-to none, or --cpus-per-task in SLURM");
  }
  return device;
}

}  // namespace wsol
