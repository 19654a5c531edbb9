#pragma once

// All that differs between the releases of LibTorch that are supported, 2.10 and later.

#include <torch/version.h>

#include <memory>
#include <torch/csrc/distributed/c10d/reducer.hpp>
#include <vector>

#define WSOL_LIBTORCH_IS_AT_LEAST(major, minor) \
  (TORCH_VERSION_MAJOR > (major) || (TORCH_VERSION_MAJOR == (major) && TORCH_VERSION_MINOR >= (minor)))

// Only cuda.cpp is given NCCL's headers, and it defines WSOL_USES_NCCL. Release 2.16 has only a rewritten backend.
#if defined(WSOL_USES_NCCL) && WSOL_LIBTORCH_IS_AT_LEAST(2, 16)
#include <torch/csrc/distributed/c10d/nccl2/ProcessGroupNCCL.hpp>
#elif defined(WSOL_USES_NCCL)
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>
#endif

namespace wsol::libtorch {

#if defined(WSOL_USES_NCCL) && WSOL_LIBTORCH_IS_AT_LEAST(2, 16)
using NcclBackend = c10d::nccl2::ProcessGroupNCCL;
#elif defined(WSOL_USES_NCCL)
using NcclBackend = c10d::ProcessGroupNCCL;
#endif

/// A Reducer with DistributedDataParallel's bucket sizes, whose gradients are views of its buckets.
inline std::unique_ptr<c10d::Reducer> make_reducer(const std::vector<at::Tensor>& parameters,
                                                   const std::vector<std::vector<std::size_t>>& buckets,
                                                   const c10::intrusive_ptr<c10d::ProcessGroup>& group) {
  const auto make = [&](auto... later_arguments) {
    return std::make_unique<c10d::Reducer>(
        parameters, buckets, group, /*expect_sparse_gradients=*/std::vector<bool>(), c10d::kDefaultBucketBytesCap,
        /*find_unused_parameters=*/false, /*gradient_as_bucket_view=*/true,
        std::unordered_map<std::size_t, std::string>(), c10d::kDefaultFirstBucketBytes,
        /*skip_all_reduce_unused_params=*/false, /*use_python_reducer=*/false, later_arguments...);
  };
#if WSOL_LIBTORCH_IS_AT_LEAST(2, 11)
  return make(/*bucket_bytes_cap_list=*/std::vector<std::int64_t>());
#else
  return make();
#endif
}

/// Later releases have renamed these two, and deprecate the first names.
template <typename Group, typename... Arguments>
auto all_gather(Group& group, Arguments&&... arguments) {
  if constexpr (requires { &Group::all_gather_single; }) {
    return group.all_gather_single(arguments...);
  } else {
    return group._allgather_base(arguments...);
  }
}

template <typename Group, typename... Arguments>
auto all_to_all(Group& group, Arguments&&... arguments) {
  if constexpr (requires { &Group::all_to_all_single; }) {
    return group.all_to_all_single(arguments...);
  } else {
    return group.alltoall_base(arguments...);
  }
}

}  // namespace wsol::libtorch
