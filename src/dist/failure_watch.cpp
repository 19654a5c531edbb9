#include "wsol/dist/failure_watch.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "group.hpp"

namespace wsol {

// An announcement is an empty message that is probed for and never received. Each watch has a tag of its own, so that
// none sees those meant for an earlier one.
FailureWatch::FailureWatch(Communicator group, std::function<void()> release)
    : group_(std::move(group)),
      tag_(group_.group()->take_tag()),
      thread_([this, release = std::move(release)](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any woken_by_stop;
        while (!has_failure()) {
          woken_by_stop.wait_for(lock, stop, std::chrono::milliseconds(100), [] { return false; });
          if (stop.stop_requested()) return;
        }
        release();
      }) {}

void FailureWatch::announce_failure() {
  for (int rank = 0; rank < group_.size(); ++rank) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_BYTE, rank, tag_, group_.group()->handle, &request);
    MPI_Request_free(&request);
  }
  if (thread_.joinable()) thread_.join();
}

bool FailureWatch::has_failure() const { return group_.group()->has_message(tag_); }

void FailureWatch::await_outcome() const {
  throw Abandoned("{}", group_.group()->answer_farewell(group_.timeout_seconds()));
}

}  // namespace wsol
