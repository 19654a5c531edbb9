#include "mpi_backend.hpp"

#include "all_to_all.hpp"
#include "wsol/core/error.hpp"

namespace wsol {
namespace {

c10::intrusive_ptr<c10d::Work> completed(const std::vector<at::Tensor>& tensors) {
  auto future = c10::make_intrusive<c10::ivalue::Future>(c10::ListType::create(c10::TensorType::get()));
  future->markCompleted(tensors);
  return c10d::Work::create_from_future(future);
}

template <typename Value>
std::span<Value> memory_of(const at::Tensor& tensor) {
  if (!tensor.is_non_overlapping_and_dense()) throw Error("a collective needs a dense tensor");
  return {static_cast<Value*>(tensor.data_ptr()), tensor.nbytes() / sizeof(Value)};
}

class MpiBackend : public c10d::Backend {
 public:
  explicit MpiBackend(Communicator group) : Backend(group.rank(), group.size()), group_(std::move(group)) {}

  // NOLINTNEXTLINE(readability-const-return-type): LibTorch's signature.
  const std::string getBackendName() const override { return "mpi"; }

  c10::intrusive_ptr<c10d::Work> allreduce(std::vector<at::Tensor>& tensors,
                                           const c10d::AllreduceOptions& options) override {
    if (options.reduceOp != c10d::ReduceOp::SUM) throw Error("the MPI backend only sums");
    for (const auto& tensor : tensors) {
      switch (tensor.scalar_type()) {
        case at::kFloat:
          group_.all_reduce(memory_of<float>(tensor));
          break;
        case at::kDouble:
          group_.all_reduce(memory_of<double>(tensor));
          break;
        case at::kLong:
          group_.all_reduce(memory_of<std::int64_t>(tensor));
          break;
        default:
          throw Error("the MPI backend cannot sum {}", c10::toString(tensor.scalar_type()));
      }
    }
    return completed(tensors);
  }

  c10::intrusive_ptr<c10d::Work> broadcast(std::vector<at::Tensor>& tensors,
                                           const c10d::BroadcastOptions& options) override {
    for (const auto& tensor : tensors) {
      group_.broadcast(memory_of<std::byte>(tensor), static_cast<int>(options.rootRank));
    }
    return completed(tensors);
  }

  c10::intrusive_ptr<c10d::Work> _allgather_base(at::Tensor& all, at::Tensor& own,
                                                 const c10d::AllgatherOptions& /*options*/) override {
    const auto bytes = memory_of<char>(own);
    auto* next = memory_of<char>(all).data();
    for (const auto& part : group_.all_gather({bytes.data(), bytes.size()})) next = std::ranges::copy(part, next).out;
    return completed({all});
  }

  c10::intrusive_ptr<c10d::Work> alltoall_base(at::Tensor& received, at::Tensor& sent,
                                               std::vector<std::int64_t>& received_counts,
                                               std::vector<std::int64_t>& sent_counts,
                                               const c10d::AllToAllOptions& /*options*/) override {
    const auto row_bytes = c10::multiply_integers(sent.sizes().slice(1)) * sent.element_size();
    all_to_all(group_, {sent.data_ptr(), {sent_counts.begin(), sent_counts.end()}},
               {received.data_ptr(), {received_counts.begin(), received_counts.end()}}, row_bytes);
    return completed({received});
  }

 private:
  Communicator group_;
};

}  // namespace

c10::intrusive_ptr<c10d::Backend> make_mpi_backend(const Communicator& group) {
  return c10::make_intrusive<MpiBackend>(group);
}

}  // namespace wsol
