#pragma once

#include <functional>

#include "wsol/core/error.hpp"
#include "wsol/dist/communicator.hpp"

namespace wsol {

/// Starts MPI, quietens every rank but the first, and runs `main` with the group of all ranks. Returns the exit
/// status. An exception on any rank prints one message and ends all ranks. Once in a process.
int run_job(const std::function<Status(const Communicator& world)>& main);

/// The cores that this rank can count on: those it may run on, each divided among the ranks of its node that may run
/// on it too. At least 1, and the same in every group that the job is split into.
int cores_of_rank();

/// Whether this rank is pinned to one core although its node's ranks could have two or more each.
bool binding_wastes_cores();

}  // namespace wsol
