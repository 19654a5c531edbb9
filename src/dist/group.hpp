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
  /// A tag for messages that no earlier call gave.
  int take_tag() { return ++last_tag; }
  /// Whether such a message has arrived and not yet been received.
  bool has_message(int tag, int from = MPI_ANY_SOURCE) const;
  /// Waits for some member's farewell, as `wait` does, then exchanges farewells.
  std::string answer_farewell(double timeout_seconds) const;
  /// Sends `reason`, which may be empty, to every member and waits for each one's. Returns the first that is not empty.
  std::string exchange_farewells(std::string reason, double timeout_seconds) const;

  MPI_Comm handle;
  double seconds_waited = 0;
  int last_tag = 0;  ///< Farewells have 0.
};

}  // namespace wsol
