#pragma once

#include "dist/cuda.hpp"

namespace wsol::simulated {

/// A communicator with the manners of LibTorch's NCCL backend, the unkind ones included: see README.md.
c10::intrusive_ptr<c10d::Backend> make_nccl(const c10::intrusive_ptr<c10d::Store>& store,
                                            const cuda::NcclOptions& options);

/// WSOL_SIMULATED_NCCL, or a recent one.
int nccl_release();

}  // namespace wsol::simulated
