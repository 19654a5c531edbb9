#include "memory.hpp"

#include <ATen/ATen.h>
#include <c10/core/CPUAllocator.h>
#include <sys/mman.h>

#include <cstring>
#include <iostream>
#include <map>

#include "timeline.hpp"

namespace wsol::simulated {
namespace {

struct Block {
  c10::Storage host;
  std::size_t bytes = 0;
  c10::StreamId home = current_stream().id();
  Clock read{};
  Clock written{};
  std::array<bool, stream_count> is_recorded{};
};

std::size_t bytes_held = 0;

void free_block(void* context) {
  const std::unique_ptr<Block> block(static_cast<Block*>(context));
  const auto lock = lock_device();
  bytes_held -= block->bytes;
  const auto& known_at_home = clock_of(block->home);
  for (int stream = 0; stream < stream_count; ++stream) {
    const auto last_use = std::max(block->read[stream], block->written[stream]);
    if (block->is_recorded[stream] || last_use <= known_at_home[stream]) continue;
    std::cerr << "simulated GPU: memory was freed while another stream may use it; record_stream is missing\n";
    std::abort();  // A deleter cannot throw.
  }
}

c10::DataPtr pointer_to(Block* block) {
  const auto address = reinterpret_cast<std::uintptr_t>(block->host.data());
  constexpr auto unmappable = std::uintptr_t{1} << 62U;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed.
  return {reinterpret_cast<void*>(address == 0 ? 0 : address | unmappable), block, free_block, gpu()};
}

c10::DataPtr take_over(c10::Storage host) {
  static const char* const megabytes = std::getenv("WSOL_SIMULATED_MEGABYTES");
  const auto bytes = host.nbytes();
  const auto lock = lock_device();
  TORCH_CHECK_WITH(OutOfMemoryError, megabytes == nullptr || bytes_held + bytes <= std::stoul(megabytes) << 20U,
                   "CUDA out of memory (simulated)");
  bytes_held += bytes;
  return pointer_to(new Block{std::move(host), bytes});
}

Block& block_of(const at::Tensor& tensor) { return *static_cast<Block*>(tensor.storage().data_ptr().get_context()); }

at::Tensor tensor_over(c10::Storage storage, c10::DispatchKey key, const at::Tensor& like) {
  auto tensor = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), c10::DispatchKeySet(key), like.dtype());
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(like.sizes(), like.strides(), like.storage_offset());
  return tensor;
}

struct DeviceAllocator : c10::Allocator {
  c10::DataPtr allocate(std::size_t bytes) override {
    c10::Storage host(c10::Storage::use_byte_size_t(), bytes, c10::GetCPUAllocator(), /*resizable=*/true);
    if (bytes > 0) std::memset(host.mutable_data(), 0xFF, bytes);  // NaN, for whoever reads before writing.
    return take_over(std::move(host));
  }
  void copy_data(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) const override {
    TORCH_CHECK(false, "simulated GPU: there is no copy-on-write");
  }
};

struct Pages {
  std::size_t bytes = 0;
  std::optional<c10::StreamId> copied_on;
  std::int64_t copied_at = 0;
};

std::map<const void*, Pages>& pinned_pages() {
  static auto& pages = *new std::map<const void*, Pages>;
  return pages;
}

void protect(const void* start, int access) {
  ::mprotect(const_cast<void*>(start), pinned_pages().at(start).bytes, access);
}

/// The start of the pinned pages that hold `address`, or null.
const void* pinned_start(const void* address) {
  const auto lock = lock_device();
  const auto after = pinned_pages().upper_bound(address);
  if (after == pinned_pages().begin()) return nullptr;
  const auto& [start, pages] = *std::prev(after);
  return address < static_cast<const char*>(start) + pages.bytes ? start : nullptr;
}

struct PinnedAllocator : c10::Allocator {
  c10::DataPtr allocate(std::size_t bytes) override {
    bytes = std::max<std::size_t>(bytes, 1);
    void* address = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (address == MAP_FAILED) throw std::bad_alloc();
    const auto lock = lock_device();
    pinned_pages()[address] = {bytes};
    return {address, address, release, at::kCPU};
  }
  void copy_data(void* to, const void* from, std::size_t bytes) const override { std::memcpy(to, from, bytes); }

  static void release(void* start) {
    const auto lock = lock_device();
    ::munmap(start, pinned_pages().extract(start).mapped().bytes);
  }
};

}  // namespace

c10::Allocator* device_allocator() {
  static auto* const allocator = new DeviceAllocator;
  return allocator;
}

c10::Allocator* pinned_allocator() {
  static auto* const allocator = new PinnedAllocator;
  return allocator;
}

bool is_pinned(const void* address) { return pinned_start(address) != nullptr; }

at::Tensor on_host(const at::Tensor& tensor, Use use, const std::string& user) {
  const auto lock = lock_device();
  auto& block = block_of(tensor);
  const auto own = current_stream().id();
  auto& now = clock_of(own);
  for (int stream = 0; stream < stream_count; ++stream) {
    const auto conflict = std::max(block.written[stream], use == Use::write ? block.read[stream] : 0);
    TORCH_CHECK(conflict <= now[stream], "simulated GPU: ", user, " on stream ", own, " races with stream ", stream,
                "; a wait for an event is missing");
  }
  (use == Use::write ? block.written : block.read)[own] = ++now[own];
  return tensor_over(block.host, c10::DispatchKey::CPU, tensor);
}

at::Tensor adopt(const at::Tensor& host) {
  const auto& memory = host.storage();
  auto tensor =
      tensor_over({c10::Storage::use_byte_size_t(), memory.nbytes(), take_over(memory), device_allocator(), true},
                  c10::DispatchKey::CUDA, host);
  on_host(tensor, Use::write, "a new tensor");
  return tensor;
}

at::Tensor view_like(const at::Tensor& tensor, const at::Tensor& like) {
  return tensor_over(tensor.storage(), c10::DispatchKey::CUDA, like);
}

void follow_resize(const at::Tensor& tensor, const at::Tensor& twin) {
  if (tensor.sizes() == twin.sizes() && tensor.strides() == twin.strides()) return;
  auto* storage = tensor.storage().unsafeGetStorageImpl();
  auto* block = static_cast<Block*>(storage->mutable_data_ptr().release_context());
  bytes_held += twin.storage().nbytes() - std::exchange(block->bytes, twin.storage().nbytes());
  storage->set_data_ptr_noswap(pointer_to(block));
  storage->set_nbytes(block->bytes);
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(twin.sizes(), twin.strides(), twin.storage_offset());
}

void record_stream(const c10::DataPtr& data, c10::Stream stream) {
  const auto lock = lock_device();
  if (data.get_deleter() == free_block) static_cast<Block*>(data.get_context())->is_recorded.at(stream.id()) = true;
}

at::Tensor& copy(at::Tensor& to, const at::Tensor& from, bool non_blocking) {
  if (to.numel() == 0) return to;
  const auto lock = lock_device();
  const at::AutoDispatchBelowADInplaceOrView below_autograd;
  const auto source = from.is_cpu() ? from : on_host(from, Use::read, "copy_");
  const auto target = to.is_cpu() ? to : on_host(to, Use::write, "copy_");
  const bool crosses = to.is_cpu() || from.is_cpu();
  const void* pinned = crosses ? pinned_start((to.is_cpu() ? to : from).const_data_ptr()) : nullptr;
  if (pinned != nullptr) protect(pinned, PROT_READ | PROT_WRITE);
  target.copy_(source);
  if (!crosses) return to;
  if (!non_blocking || pinned == nullptr) {
    wait_for_current_stream(non_blocking ? "a copy with pageable memory" : "a blocking copy");
    return to;
  }
  // Until the host has waited, it may not read what is coming, nor write what is going.
  const auto stream = current_stream().id();
  auto& pages = pinned_pages().at(pinned);
  pages.copied_on = stream;
  pages.copied_at = clock_of(stream)[stream];
  protect(pinned, to.is_cpu() ? PROT_NONE : PROT_READ);
  return to;
}

void release_finished_copies() {
  for (auto& [start, pages] : pinned_pages()) {
    if (!pages.copied_on || !host_has_waited_for(*pages.copied_on, pages.copied_at)) continue;
    protect(start, PROT_READ | PROT_WRITE);
    pages.copied_on.reset();
  }
}

}  // namespace wsol::simulated
