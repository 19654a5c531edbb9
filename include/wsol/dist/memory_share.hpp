#pragma once

#include <cstdint>

#include "wsol/dist/communicator.hpp"

namespace wsol {

/// The bytes of host memory that this rank can count on: what its node has available, or the limit of its control group
/// or its SLURM job if that is less, divided among the node's ranks; and no more than the process's own limits.
/// Collective over all ranks of the job.
std::int64_t memory_of_rank(const Communicator& world);

}  // namespace wsol
