#include "cuda.hpp"
#include "wsol/core/error.hpp"

namespace wsol::cuda {

std::vector<std::string> visible_gpus() { return {}; }

std::string why_absent() { return "cannot use a GPU: this build has no CUDA. Build with WSOL_DEVICE=cuda"; }

void activate(int /*index*/) { throw Error("this build has no CUDA"); }

bool has_native_bf16() { return false; }

c10::intrusive_ptr<c10d::Backend> make_nccl_backend(const c10::intrusive_ptr<c10d::Store>& /*store*/, int /*rank*/,
                                                    int /*size*/, std::chrono::milliseconds /*timeout*/) {
  throw Error("this build has no NCCL");
}

}  // namespace wsol::cuda
