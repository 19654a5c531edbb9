#include "timeline.hpp"

#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "memory.hpp"

namespace wsol::simulated {
namespace {

std::array<Clock, stream_count> stream_clocks{};
Clock host_clock{};
std::atomic<int> forbidders = 0;
thread_local c10::StreamId stream_now = 0;

void join(Clock& into, const Clock& other) {
  std::ranges::transform(into, other, into.begin(), [](auto a, auto b) { return std::max(a, b); });
}

void wait_for(const Clock& until, const std::string& cause) {
  TORCH_CHECK(forbidders == 0, "simulated GPU: ", cause, " makes the host wait for the device");
  join(host_clock, until);
  release_finished_copies();
}

c10::Stream stream_numbered(c10::StreamId id) { return c10::Stream(c10::Stream::UNSAFE, gpu(), id); }

/// An event is the clock of the stream on which it was recorded.
struct Guard : c10::impl::DeviceGuardImplInterface {
  c10::DeviceType type() const override { return c10::kCUDA; }
  c10::DeviceIndex deviceCount() const noexcept override { return 1; }
  c10::Device getDevice() const override { return gpu(); }
  c10::Device exchangeDevice(c10::Device /*device*/) const override { return gpu(); }
  void setDevice(c10::Device /*device*/) const override {}
  void uncheckedSetDevice(c10::Device /*device*/) const noexcept override {}

  c10::Stream getStream(c10::Device /*device*/) const override { return current_stream(); }
  c10::Stream getDefaultStream(c10::Device /*device*/) const override { return stream_numbered(0); }
  c10::Stream getNewStream(c10::Device /*device*/, int /*priority*/) const override { return side_stream(); }
  c10::Stream getStreamFromGlobalPool(c10::Device /*device*/, bool /*is_urgent*/) const override {
    return side_stream();
  }
  c10::Stream exchangeStream(c10::Stream stream) const override {
    return stream_numbered(std::exchange(stream_now, stream.id()));
  }

  void record(void** event, const c10::Stream& stream, c10::DeviceIndex /*index*/,
              c10::EventFlag /*flag*/) const override {
    const auto lock = lock_device();
    if (*event == nullptr) *event = new Clock;
    *static_cast<Clock*>(*event) = clock_of(stream.id());
  }
  void block(void* event, const c10::Stream& stream) const override {
    const auto lock = lock_device();
    if (event != nullptr) join(clock_of(stream.id()), *static_cast<Clock*>(event));
  }
  void destroyEvent(void* event, c10::DeviceIndex /*index*/) const noexcept override {
    delete static_cast<Clock*>(event);
  }

  void synchronizeEvent(void* event) const override {
    const auto lock = lock_device();
    if (event != nullptr) wait_for(*static_cast<Clock*>(event), "an event");
  }
  void synchronizeStream(const c10::Stream& stream) const override {
    const auto lock = lock_device();
    wait_for(clock_of(stream.id()), "a stream");
  }
  void synchronizeDevice(c10::DeviceIndex /*index*/) const override {
    for (int stream = 0; stream < stream_count; ++stream) synchronizeStream(stream_numbered(stream));
  }
  void recordDataPtrOnStream(const c10::DataPtr& data, const c10::Stream& stream) const override {
    record_stream(data, stream);
  }
};

}  // namespace

std::unique_lock<std::recursive_mutex> lock_device() {
  static auto& mutex = *new std::recursive_mutex;  // Never destroyed: tensors and autograd's thread outlive main.
  return std::unique_lock(mutex);
}

c10::Device gpu() { return {c10::kCUDA, 0}; }

c10::Stream current_stream() { return stream_numbered(stream_now); }

c10::Stream side_stream() {
  static std::atomic<int> made = 0;
  return stream_numbered(1 + (made++ % (stream_count - 1)));
}

Clock& clock_of(c10::StreamId stream) {
  join(stream_clocks.at(stream), host_clock);
  return stream_clocks.at(stream);
}

bool host_has_waited_for(c10::StreamId stream, std::int64_t time) { return host_clock.at(stream) >= time; }

void wait_for_current_stream(const std::string& cause) {
  const auto lock = lock_device();
  wait_for(clock_of(stream_now), cause);
}

ForbidWaits::ForbidWaits() { ++forbidders; }

ForbidWaits::~ForbidWaits() { --forbidders; }

void install_timeline() { c10::impl::registerDeviceGuard(c10::kCUDA, new Guard); }

}  // namespace wsol::simulated
