#include "group.hpp"

#include <chrono>
#include <numeric>
#include <thread>

#include "roll_call.hpp"
#include "wsol/core/progress.hpp"

namespace wsol {

std::vector<int> Communicator::Group::world_ranks() const {
  MPI_Group members = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Comm_group(handle, &members);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  int size = 0;
  MPI_Group_size(members, &size);
  std::vector<int> ranks(size);
  std::vector<int> translated(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  MPI_Group_translate_ranks(members, size, ranks.data(), world, translated.data());
  MPI_Group_free(&members);
  MPI_Group_free(&world);
  return translated;
}

void Communicator::Group::wait(MPI_Request& request, double timeout_seconds) {
  // Short waits spin for latency. Long ones sleep, to leave the core to the ranks and threads that have work.
  constexpr double spin_seconds = 0.02;
  const Stopwatch waiting;
  for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE), is_done == 0;) {
    if (waiting.seconds() < spin_seconds) {
      std::this_thread::yield();
      continue;
    }
    roll_call::answer_if_called();
    if (timeout_seconds > 0 && waiting.seconds() > timeout_seconds) roll_call::time_out(world_ranks(), timeout_seconds);
    // A large message moves only while MPI is being called, so each nap is followed by a burst of calls.
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    for (int call = 0; call < 64 && is_done == 0; ++call) MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  }
  seconds_waited += waiting.seconds();
}

}  // namespace wsol
