#pragma once

#include <torch/csrc/distributed/c10d/Backend.hpp>

#include "wsol/dist/communicator.hpp"

/// How NCCL is set up, and kept within the contract of its user guide. This is all that does not need its headers.
namespace wsol::nccl {

/// A communicator for the group's GPUs. Any thread may abort it at any time, after which its calls throw. Aborting and
/// shutting down throw nothing, may be repeated, and may hang: give them a Deadline. Collective.
c10::intrusive_ptr<c10d::Backend> make_backend(const Communicator& group);

/// Whether NCCL runs the collectives of several communicators in the order of their calls. Without that, two on one GPU
/// can deadlock. Valid once a backend has been made.
bool orders_communicators();

/// How long connecting, aborting or closing may take before the job is ended.
double patience_seconds(const Communicator& group);

}  // namespace wsol::nccl
