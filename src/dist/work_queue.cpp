#include "wsol/dist/work_queue.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "group.hpp"

namespace wsol {
namespace {

constexpr int request_tag = 1;
constexpr int reply_tag = 2;

/// A thread answers, because one-sided MPI waits for a busy rank on networks without remote memory access.
void serve(const std::stop_token& stop, MPI_Comm channel, std::atomic<std::int64_t>& next) {
  while (!stop.stop_requested()) {
    int has_arrived = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, request_tag, channel, &has_arrived, &status);
    if (has_arrived == 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      continue;
    }
    MPI_Recv(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, request_tag, channel, MPI_STATUS_IGNORE);
    const std::int64_t index = next++;
    MPI_Send(&index, 1, MPI_INT64_T, status.MPI_SOURCE, reply_tag, channel);
  }
}

std::int64_t ask_root(Communicator::Group& world) {
  std::int64_t index = 0;
  MPI_Request reply = MPI_REQUEST_NULL;
  MPI_Irecv(&index, 1, MPI_INT64_T, 0, reply_tag, world.handle, &reply);
  MPI_Send(nullptr, 0, MPI_BYTE, 0, request_tag, world.handle);
  world.wait(reply, 0);
  return index;
}

}  // namespace

void share_out(std::int64_t count, const Communicator& world, const Communicator& team,
               const std::function<bool(std::int64_t)>& work) {
  std::atomic<std::int64_t> next = 0;
  std::jthread server;
  if (world.is_root() && team.size() < world.size())
    server = std::jthread(serve, world.group()->handle, std::ref(next));
  for (bool goes_on = true; goes_on;) {
    std::int64_t index = 0;
    if (team.is_root()) index = world.is_root() ? next++ : ask_root(*world.group());
    team.broadcast(std::as_writable_bytes(std::span(&index, 1)));
    goes_on = index < count && work(index);
  }
  world.barrier();
  if (server.joinable()) server = {};
  world.barrier();  // No team may ask for the tasks of a later call while this one's server still answers.
}

}  // namespace wsol
