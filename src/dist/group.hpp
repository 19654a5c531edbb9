#pragma once

#include <mpi.h>

#include <vector>

#include "wsol/dist/communicator.hpp"

namespace wsol {

/// Owns an MPI communicator.
struct Communicator::Group {
  explicit Group(MPI_Comm owned) : handle(owned) {}
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  // MPI_Comm_free is collective in name, and a rank that unwinds after an error is alone, so MPI_Finalize frees it.
  ~Group() = default;

  /// The members' ranks in the whole job.
  std::vector<int> world_ranks() const;
  /// Waits for a non-blocking call, answering a roll call if one starts and starting one after `timeout_seconds`.
  void wait(MPI_Request& request, double timeout_seconds);
  /// Sends `reason`, which may be empty, to every member and waits for each one's. Returns the first that is not empty.
  std::string exchange_farewells(std::string reason) const;

  MPI_Comm handle;
  double seconds_waited = 0;
};

}  // namespace wsol
