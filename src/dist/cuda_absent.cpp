#include "cuda.hpp"
#include "wsol/core/error.hpp"

namespace wsol::cuda {

std::vector<std::string> visible_gpus() { return {}; }

std::string why_absent() { return "cannot use a GPU: this build has no CUDA. Build with WSOL_DEVICE=cuda"; }

Gpu activate(int /*index*/) { throw Error("this build has no CUDA"); }

int nccl_version() { return 0; }

c10::intrusive_ptr<c10d::Backend> make_nccl_backend(const c10::intrusive_ptr<c10d::Store>& /*store*/,
                                                    const NcclOptions& /*options*/) {
  throw Error("this build has no NCCL");
}

}  // namespace wsol::cuda
