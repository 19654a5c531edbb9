#pragma once

#include <optional>
#include <string>

#include "wsol/dist/communicator.hpp"

namespace wsol {

/// Where a rank computes.
struct Device {
  std::optional<int> gpu;        ///< The CUDA index, or nothing for the CPU.
  bool has_native_bf16 = false;  ///< True only if every rank of the job has it.

  const char* name() const { return gpu ? "cuda" : "cpu"; }
};

/// Gives each rank its device for `request` (auto, cpu or cuda), all of one kind, sets LibTorch up for it and says what
/// was chosen. Call it with all ranks of the job, before splitting them, so that no two take one GPU. Ranks that
/// outnumber the GPUs share them only with `may_share_gpus` or if WSOL_SHARE_GPU is set, which are for tests.
/// Collective.
Device choose_device(const std::string& request, const Communicator& world, bool may_share_gpus = false);

}  // namespace wsol
