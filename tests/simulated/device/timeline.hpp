#pragma once

#include <c10/core/Stream.h>

#include <array>
#include <cstdint>
#include <mutex>
#include <string>

/// A simulated GPU, which fills the places that a CPU build of LibTorch leaves empty for CUDA. Linking it installs it.
///
/// Work runs at once, on the CPU's kernels. Vector clocks record what a real device might not yet have finished.
namespace wsol::simulated {

inline constexpr int stream_count = 8;

/// How much of each stream's work is known to be over.
using Clock = std::array<std::int64_t, stream_count>;

/// Guards all of the device's state, since backward passes run on another thread.
std::unique_lock<std::recursive_mutex> lock_device();

c10::Device gpu();
c10::Stream current_stream();
/// A stream other than the default one.
c10::Stream side_stream();

/// What the stream has waited for, with all that the host knew to be over when it last queued work there.
Clock& clock_of(c10::StreamId stream);
bool host_has_waited_for(c10::StreamId stream, std::int64_t time);

/// The host waits for all that the current stream has queued. Throws, naming `cause`, if waits are forbidden.
void wait_for_current_stream(const std::string& cause);

/// While one exists, whatever makes the host wait for the device throws.
class ForbidWaits {
 public:
  ForbidWaits();
  ForbidWaits(const ForbidWaits&) = delete;
  ForbidWaits& operator=(const ForbidWaits&) = delete;
  ~ForbidWaits();
};

/// Gives LibTorch the device's streams and events.
void install_timeline();

}  // namespace wsol::simulated
