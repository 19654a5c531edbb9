#include "nccl.hpp"

#include <ATen/ATen.h>
#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>

#include <atomic>
#include <set>
#include <sstream>
#include <thread>

#include "exchange.hpp"
#include "memory.hpp"
#include "timeline.hpp"
#include "wsol/core/progress.hpp"

namespace wsol::simulated {
namespace {

using Work = c10::intrusive_ptr<c10d::Work>;

std::string setting(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

/// WSOL_SIMULATED_FAILURE is "N MESSAGE": the process's Nth collective throws. The first is the one that connects.
void fail_if_planted() {
  static int collectives = 0;
  std::istringstream planted(setting("WSOL_SIMULATED_FAILURE", "0"));
  int number = 0;
  std::string message;
  std::getline(planted >> number >> std::ws, message);
  TORCH_CHECK(++collectives != number, message);
}

struct QueuedWork : c10d::Work {
  bool wait(std::chrono::milliseconds /*timeout*/) override {
    done.block(current_stream());  // The stream waits, and the host does not.
    return true;
  }
  c10::intrusive_ptr<c10::ivalue::Future> getFuture() override { return future; }

  c10::Event done{c10::kCUDA};
  c10::intrusive_ptr<c10::ivalue::Future> future;
};

at::Tensor joined(const std::vector<at::Tensor>& by_rank) { return at::cat(by_rank); }

class Nccl : public c10d::Backend {
 public:
  Nccl(const c10::intrusive_ptr<c10d::Store>& store, const cuda::NcclOptions& options)
      : Backend(options.rank, options.size), options_(options), exchange_(store, options.rank, options.size) {}

  // NOLINTNEXTLINE(readability-const-return-type): LibTorch's signature.
  const std::string getBackendName() const override { return "nccl"; }

  void abort() override {
    // NCCL promises nothing for a blocking communicator, so this does the worst.
    while (options_.is_blocking) std::this_thread::sleep_for(std::chrono::hours(1));
    const std::scoped_lock not_while_connecting(connecting_);
    is_aborted_ = true;
  }

  void shutdown() override {
    const Stopwatch waiting;
    exchange_.leave([&] { return has_timed_out(waiting); });
  }

  Work allreduce(std::vector<at::Tensor>& tensors, const c10d::AllreduceOptions& options) override {
    const auto sum = [](const std::vector<at::Tensor>& by_rank) { return at::stack(by_rank).sum(0); };
    return queue("all-reduce", tensors.at(0), tensors[0], options.asyncOp,
                 [&](const at::Tensor& own) { return send(c10::str("all-reduce of ", own.numel()), own, sum); });
  }

  Work broadcast(std::vector<at::Tensor>& tensors, const c10d::BroadcastOptions& options) override {
    const auto roots = [&](const std::vector<at::Tensor>& by_rank) { return by_rank[options.rootRank]; };
    return queue("broadcast", tensors.at(0), tensors[0], options.asyncOp, [&](const at::Tensor& own) {
      return send(c10::str("broadcast of ", own.numel(), " from ", options.rootRank),
                  rank_ == options.rootRank ? own : own.narrow(0, 0, 0), roots);
    });
  }

  Work _allgather_base(at::Tensor& all, at::Tensor& part, const c10d::AllgatherOptions& options) override {
    TORCH_CHECK(all.dtype() == part.dtype() && all.numel() == part.numel() * size_);
    return queue("all-gather", part, all, options.asyncOp,
                 [&](const at::Tensor& own) { return send(c10::str("all-gather of ", own.numel()), own, joined); });
  }

  Work alltoall_base(at::Tensor& received, at::Tensor& sent, std::vector<std::int64_t>& received_counts,
                     std::vector<std::int64_t>& sent_counts, const c10d::AllToAllOptions& options) override {
    TORCH_CHECK(sent.is_contiguous() && received.is_contiguous());
    c10d::checkSplitSizes(sent_counts, sent, size_);
    c10d::checkSplitSizes(received_counts, received, size_);
    const auto row = c10::multiply_integers(sent.sizes().slice(1));
    return queue("all-to-all", sent, received, options.asyncOp,
                 [&](const at::Tensor& own) -> std::optional<at::Tensor> {
                   const auto counts = send("all-to-all's counts", at::tensor(sent_counts) * row, joined);
                   const auto all = send(c10::str("all-to-all of rows of ", row), own, joined);
                   if (!counts || !all) return std::nullopt;
                   const auto by_pair =
                       all->split_with_sizes(at::IntArrayRef(counts->const_data_ptr<std::int64_t>(), counts->numel()));
                   std::vector<at::Tensor> arrived;
                   for (int rank = 0; rank < size_; ++rank) {
                     arrived.push_back(by_pair[(rank * size_) + rank_]);
                     TORCH_CHECK(arrived.back().numel() == received_counts[rank] * row,
                                 "simulated GPU: the ranks' collectives differ in an all-to-all's counts");
                   }
                   return at::cat(arrived);
                 });
  }

 private:
  bool has_timed_out(const Stopwatch& waiting) const { return 1000 * waiting.seconds() > options_.timeout.count(); }

  /// Nothing if it is broken off, by an abort or by the watchdog.
  std::optional<at::Tensor> send(const std::string& description, const at::Tensor& own, const Exchange::Merge& merge) {
    const Stopwatch waiting;
    auto merged = exchange_.run(description, own, merge, [&] { return is_aborted_ || has_timed_out(waiting); });
    if (!merged) is_aborted_ = true;
    return merged;
  }

  void connect(const std::string& kind) {
    const std::scoped_lock lock(connecting_);
    if (connected_kinds_.empty()) {
      const Stopwatch waiting;
      const double limit = std::stod(setting("TORCH_NCCL_NONBLOCKING_TIMEOUT", "1800"));
      const auto gives_up = [&] { return !options_.is_blocking && waiting.seconds() > limit; };
      TORCH_CHECK_WITH(DistBackendError, exchange_.run("connecting", at::zeros({1}), joined, gives_up), "NCCL timeout");
      if (setting("NCCL_RUNTIME_CONNECT") == "0") connected_kinds_ = {"all-reduce", "broadcast", "all-gather"};
    }
    if (connected_kinds_.insert(kind).second) wait_for_current_stream("connecting NCCL's " + kind);
  }

  /// The order between communicators that NCCL needs: the last one's collective must be over, unless it keeps the
  /// order.
  void check_order(c10::Stream stream) const {
    static const Nccl* last_communicator = nullptr;
    static c10::StreamId last_stream = 0;
    static std::int64_t last_time = 0;
    const auto lock = lock_device();
    const bool is_implicit = nccl_release() >= 22600 && setting("NCCL_LAUNCH_ORDER_IMPLICIT") == "1";
    const auto& known = clock_of(stream.id());
    TORCH_CHECK(is_implicit || last_communicator == this || known[last_stream] >= last_time,
                "simulated GPU: two communicators run with no order between them, which can deadlock");
    last_communicator = this;
    last_stream = stream.id();
    last_time = known[last_stream];
  }

  Work queue(const std::string& kind, const at::Tensor& input, const at::Tensor& output, bool has_own_stream,
             const std::function<std::optional<at::Tensor>(const at::Tensor& own)>& carry_out) {
    for (const auto& tensor : {input, output}) {
      TORCH_CHECK(tensor.is_cuda() && tensor.is_contiguous(tensor.suggest_memory_format()),
                  "simulated GPU: NCCL takes only contiguous tensors on the device");
    }
    TORCH_CHECK_WITH(DistBackendError, !is_aborted_, "NCCL communicator was aborted on rank ", rank_);
    fail_if_planted();
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    connect(kind);

    const auto stream = has_own_stream ? stream_ : current_stream();
    c10::Event ready(c10::kCUDA);
    ready.record(current_stream());
    ready.block(stream);
    const c10::StreamGuard on_stream(stream);
    const auto flat = [&](const at::Tensor& tensor, Use use) {
      tensor.record_stream(stream);
      return on_host(tensor, use, kind).as_strided({tensor.numel()}, {1});
    };
    const auto own = flat(input, Use::read);
    const auto target = flat(output, Use::write);
    check_order(stream);
    if (const auto result = carry_out(own)) target.copy_(*result);  // One that is broken off ends in silence.
    if (!has_own_stream) return {};

    auto work = c10::make_intrusive<QueuedWork>();
    work->done.record(stream);
    work->future = c10::make_intrusive<c10::ivalue::Future>(c10::ListType::ofTensors(), std::vector{gpu()});
    work->future->markCompleted(std::vector{output});
    return work;
  }

  cuda::NcclOptions options_;
  Exchange exchange_;
  c10::Stream stream_ = side_stream();
  std::mutex connecting_;
  std::set<std::string> connected_kinds_;
  std::atomic<bool> is_aborted_ = false;
};

}  // namespace

c10::intrusive_ptr<c10d::Backend> make_nccl(const c10::intrusive_ptr<c10d::Store>& store,
                                            const cuda::NcclOptions& options) {
  return c10::make_intrusive<Nccl>(store, options);
}

int nccl_release() { return std::stoi(setting("WSOL_SIMULATED_NCCL", "22809")); }

}  // namespace wsol::simulated
