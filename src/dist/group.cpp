#include "group.hpp"

#include <chrono>
#include <numeric>
#include <thread>

#include "roll_call.hpp"
#include "wsol/core/progress.hpp"

namespace wsol {
namespace {

constexpr int farewell_tag = 0;

void nap() { std::this_thread::sleep_for(std::chrono::microseconds(200)); }

void await_farewell(const Communicator::Group& group, int from, double timeout_seconds) {
  const Stopwatch waiting;
  while (!group.has_message(farewell_tag, from)) {
    roll_call::answer_if_called();
    if (timeout_seconds > 0 && waiting.seconds() > timeout_seconds)
      roll_call::time_out(group.world_ranks(), timeout_seconds);
    nap();
  }
}

}  // namespace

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

bool Communicator::Group::has_message(int tag, int from) const {
  int has_arrived = 0;
  MPI_Iprobe(from, tag, handle, &has_arrived, MPI_STATUS_IGNORE);
  return has_arrived != 0;
}

std::string Communicator::Group::exchange_farewells(std::string reason, double timeout_seconds) const {
  constexpr int length = 512;
  int size = 0;
  MPI_Comm_size(handle, &size);
  reason.resize(length);
  std::vector<MPI_Request> sends(size);
  for (int rank = 0; rank < size; ++rank) {
    MPI_Isend(reason.data(), length, MPI_CHAR, rank, farewell_tag, handle, &sends[rank]);
  }
  std::string first;
  for (int rank = 0; rank < size; ++rank) {
    await_farewell(*this, rank, timeout_seconds);
    std::string received(length, '\0');
    MPI_Recv(received.data(), length, MPI_CHAR, rank, farewell_tag, handle, MPI_STATUS_IGNORE);
    if (first.empty()) first = received.substr(0, received.find('\0'));
  }
  MPI_Waitall(size, sends.data(), MPI_STATUSES_IGNORE);
  return first;
}

std::string Communicator::Group::answer_farewell(double timeout_seconds) const {
  await_farewell(*this, MPI_ANY_SOURCE, timeout_seconds);
  return exchange_farewells("", timeout_seconds);
}

void Communicator::Group::wait(MPI_Request& request, double timeout_seconds) {
  // Short waits spin for latency. Long ones sleep, to leave the core to the ranks and threads that have work.
  constexpr double spin_seconds = 0.02;
  const Stopwatch waiting;
  const auto is_done = [&] {
    int has_completed = 0;
    MPI_Test(&request, &has_completed, MPI_STATUS_IGNORE);
    return has_completed != 0;
  };
  while (!is_done()) {
    if (waiting.seconds() < spin_seconds) {
      std::this_thread::yield();
      continue;
    }
    roll_call::answer_if_called();
    if (has_message(farewell_tag)) {
      const auto reason = exchange_farewells("", timeout_seconds);
      // MPI cannot cancel a collective. Let what the members have sent arrive while the buffers still exist; nothing
      // can follow it.
      const Stopwatch settling;
      while (settling.seconds() < 1) is_done();
      throw Abandoned("{}", reason);
    }
    if (timeout_seconds > 0 && waiting.seconds() > timeout_seconds) roll_call::time_out(world_ranks(), timeout_seconds);
    // A large message moves only while MPI is being called, so each nap is followed by a burst of calls.
    nap();
    for (int call = 0; call < 64; ++call) {
      if (is_done()) break;
    }
  }
  seconds_waited += waiting.seconds();
}

}  // namespace wsol
