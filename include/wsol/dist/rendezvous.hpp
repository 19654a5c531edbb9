#pragma once

#include <torch/csrc/distributed/c10d/Store.hpp>

#include "wsol/dist/communicator.hpp"

namespace wsol {

/// The key-value store through which NCCL's ranks find each other. The group's root serves it on a free port and tells
/// the others over MPI, so users set no address and the groups of a sweep do not collide. Collective.
c10::intrusive_ptr<c10d::Store> open_rendezvous(const Communicator& group);

}  // namespace wsol
