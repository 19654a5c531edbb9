#include "nccl.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>

#include "cuda.hpp"
#include "deadline.hpp"
#include "libtorch_versions.hpp"
#include "wsol/core/log.hpp"
#include "wsol/dist/rendezvous.hpp"

namespace wsol::nccl {
namespace {

/// Earlier releases either lack the implicit order, or hang at random when they do not block (pytorch/pytorch#153960).
bool is_recent() { return cuda::nccl_version() >= 22700; }

/// NCCL and LibTorch take these only from the environment, and read some only once.
void set_environment(const Communicator& group) {
  // On a failure, stop the collectives and leave the process alone, so that a sweep can go on to its next trial.
  ::setenv("TORCH_NCCL_ASYNC_ERROR_HANDLING", "2", /*replace=*/1);
  const auto set_default = [](const char* name, const std::string& value) { ::setenv(name, value.c_str(), 0); };
  set_default("NCCL_LAUNCH_ORDER_IMPLICIT", "1");
  // Each algorithm would otherwise connect on its first use, in the middle of a step.
  set_default("NCCL_RUNTIME_CONNECT", "0");
  // The watchdog would sleep for a minute before it aborts, to let ranks write a trace that nothing here asks for.
  set_default("TORCH_NCCL_DUMP_ON_TIMEOUT", "0");
  set_default("TORCH_NCCL_WAIT_TIMEOUT_DUMP_MILSEC", "0");
  // LibTorch cannot abort a communicator that is connecting. Giving up before our Deadline costs only the trial.
  set_default("TORCH_NCCL_NONBLOCKING_TIMEOUT",
              std::to_string(std::max(1, static_cast<int>(patience_seconds(group) / 2))));
}

/// Twice MPI's, so that a rank waiting there, which can name the one that hangs, speaks first.
std::chrono::milliseconds collective_timeout(const Communicator& group) {
  if (group.timeout_seconds() == 0) return std::chrono::weeks(1);
  return std::chrono::milliseconds(static_cast<std::int64_t>(2000 * group.timeout_seconds()));
}

/// NCCL allows an abort only while no other thread is calling it, and LibTorch does not see to that.
class AbortableBackend : public c10d::Backend {
 public:
  using Work = c10::intrusive_ptr<c10d::Work>;

  explicit AbortableBackend(c10::intrusive_ptr<c10d::Backend> inner)
      : Backend(inner->getRank(), inner->getSize()), inner_(std::move(inner)) {}

  // NOLINTNEXTLINE(readability-const-return-type): LibTorch's signature.
  const std::string getBackendName() const override { return inner_->getBackendName(); }

  Work allreduce(std::vector<at::Tensor>& tensors, const c10d::AllreduceOptions& options) override {
    const auto turn = take_turn();
    return inner_->allreduce(tensors, options);
  }

  Work broadcast(std::vector<at::Tensor>& tensors, const c10d::BroadcastOptions& options) override {
    const auto turn = take_turn();
    return inner_->broadcast(tensors, options);
  }

  Work _allgather_base(at::Tensor& all, at::Tensor& own, const c10d::AllgatherOptions& options) override {
    const auto turn = take_turn();
    return libtorch::all_gather(*inner_, all, own, options);
  }

  Work alltoall_base(at::Tensor& received, at::Tensor& sent, std::vector<std::int64_t>& received_counts,
                     std::vector<std::int64_t>& sent_counts, const c10d::AllToAllOptions& options) override {
    const auto turn = take_turn();
    return libtorch::all_to_all(*inner_, received, sent, received_counts, sent_counts, options);
  }

  void abort() override {
    if (is_closed_.exchange(true)) return;
    // A call that lasts longer has left NCCL, which does not block, and LibTorch is polling for it under its own lock.
    const std::unique_lock turn(calls_, std::chrono::seconds(1));
    close([this] { inner_->abort(); });
  }

  void shutdown() override {
    if (!is_closed_.exchange(true)) close([this] { inner_->shutdown(); });
  }

 private:
  std::unique_lock<std::timed_mutex> take_turn() {
    std::unique_lock turn(calls_);
    if (is_closed_) throw Error("the connection between the GPUs was aborted");
    return turn;
  }

  static void close(const std::function<void()>& how) {
    try {
      how();
    } catch (const std::exception& exception) {  // Nothing more will be sent, so no result depends on it.
      log::warn("NCCL did not close cleanly: {}", describe(exception).what());
    }
  }

  c10::intrusive_ptr<c10d::Backend> inner_;
  std::timed_mutex calls_;
  std::atomic<bool> is_closed_ = false;
};

}  // namespace

c10::intrusive_ptr<c10d::Backend> make_backend(const Communicator& group) {
  set_environment(group);
  const auto store = open_rendezvous(group);
  const Deadline deadline(patience_seconds(group), "connecting the GPUs");
  return c10::make_intrusive<AbortableBackend>(
      cuda::make_nccl_backend(store, {group.rank(), group.size(), collective_timeout(group), !is_recent()}));
}

bool orders_communicators() {
  const char* setting = std::getenv("NCCL_LAUNCH_ORDER_IMPLICIT");
  return is_recent() && setting != nullptr && std::string_view(setting) == "1";
}

double patience_seconds(const Communicator& group) {
  constexpr double most = 600;
  return group.timeout_seconds() > 0 ? std::min(group.timeout_seconds(), most) : most;
}

}  // namespace wsol::nccl
