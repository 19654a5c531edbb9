#include "deadline.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "roll_call.hpp"

namespace wsol {

Deadline::Deadline(double seconds, std::string what)
    : timer_([seconds, what = std::move(what)](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, stop, std::chrono::duration<double>(seconds),
                                               [] { return false; });
        if (stop.stop_requested()) return;
        roll_call::fail(Error("{} did not end in {} s; run with NCCL_DEBUG=INFO to see where it waits", what, seconds));
      }) {}

}  // namespace wsol
