#include "wsol/dist/communicator.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "group.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/out_of_memory.hpp"

namespace wsol {
namespace {

template <typename Value>
void sum_in_place(Communicator::Group& group, std::span<Value> values, MPI_Datatype type, double timeout_seconds) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type, MPI_SUM, group.handle, &request);
  group.wait(request, timeout_seconds);
}

}  // namespace

Communicator::Communicator(std::shared_ptr<Group> group) : group_(std::move(group)) {
  MPI_Comm_rank(group_->handle, &rank_);
  MPI_Comm_size(group_->handle, &size_);
}

Communicator Communicator::split(int colour) const {
  if (size_ == 1) return *this;
  barrier();  // Splitting has no non-blocking form, so a missing rank must be noticed before it.
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(group_->handle, colour, rank_, &part);
  return Communicator(std::make_shared<Group>(part)).with_timeout(timeout_seconds_);
}

Communicator Communicator::split_by_node() const {
  std::string node(MPI_MAX_PROCESSOR_NAME, '\0');
  int length = 0;
  if (size_ > 1) MPI_Get_processor_name(node.data(), &length);
  const auto nodes = all_gather(node);
  return split(static_cast<int>(std::ranges::find(nodes, node) - nodes.begin()));
}

Communicator Communicator::with_timeout(double seconds) const {
  auto copy = *this;
  copy.timeout_seconds_ = seconds;
  return copy;
}

void Communicator::barrier() const { any(false); }

void Communicator::all_reduce(std::span<std::int64_t> values) const {
  if (size_ > 1) sum_in_place(*group_, values, MPI_INT64_T, timeout_seconds_);
}

void Communicator::all_reduce(std::span<double> values) const {
  if (size_ > 1) sum_in_place(*group_, values, MPI_DOUBLE, timeout_seconds_);
}

void Communicator::all_reduce(std::span<float> values) const {
  if (size_ > 1) sum_in_place(*group_, values, MPI_FLOAT, timeout_seconds_);
}

bool Communicator::any(bool condition) const {
  std::int64_t count = condition ? 1 : 0;
  all_reduce(std::span(&count, 1));
  return count > 0;
}

void Communicator::broadcast(std::span<std::byte> bytes, int from) const {
  constexpr std::size_t piece = 1U << 30U;  // MPI counts in int.
  for (std::size_t start = 0; size_ > 1 && start < bytes.size(); start += piece) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(&bytes[start], static_cast<int>(std::min(piece, bytes.size() - start)), MPI_BYTE, from, group_->handle,
               &request);
    group_->wait(request, timeout_seconds_);
  }
}

std::string Communicator::broadcast(std::string text, int from) const {
  auto length = text.size();
  broadcast(std::as_writable_bytes(std::span(&length, 1)), from);
  text.resize(length);
  broadcast(std::as_writable_bytes(std::span(text)), from);
  return text;
}

std::vector<std::string> Communicator::all_gather(std::string_view bytes) const {
  if (size_ == 1) return {std::string(bytes)};
  std::vector<std::int64_t> lengths(size_);
  lengths[rank_] = std::ssize(bytes);
  all_reduce(lengths);
  const auto total = std::reduce(lengths.begin(), lengths.end());
  if (total > std::numeric_limits<int>::max()) throw Error("cannot gather {} bytes; the limit is 2 GiB", total);

  const std::vector<int> counts(lengths.begin(), lengths.end());
  std::vector<int> offsets(size_);
  std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
  std::string joined(total, '\0');
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgatherv(bytes.data(), counts[rank_], MPI_BYTE, joined.data(), counts.data(), offsets.data(), MPI_BYTE,
                  group_->handle, &request);
  group_->wait(request, timeout_seconds_);
  std::vector<std::string> pieces(size_);
  for (int rank = 0; rank < size_; ++rank) pieces[rank] = joined.substr(offsets[rank], counts[rank]);
  return pieces;
}

void Communicator::together(const std::function<void()>& work) const {
  std::string failure;  // The status as one byte, whether memory ran out as another, then the message.
  try {
    work();
  } catch (const std::exception& exception) {
    const auto error = describe(exception);
    failure =
        std::string{static_cast<char>(error.status()), static_cast<char>(is_out_of_memory(exception))} + error.what();
  }
  if (!any(!failure.empty())) return;
  for (const auto& reported : all_gather(failure)) {
    if (reported.empty()) continue;
    const auto message = reported.substr(2);
    if (reported[1] != 0) throw OutOfMemory(message);
    rethrow(Error(static_cast<Status>(reported[0]), message));
  }
}

void Communicator::on_root(const std::function<void()>& work) const {
  together([&] {
    if (is_root()) work();
  });
}

void Communicator::abandon(const std::string& reason) const {
  if (size_ > 1) group_->exchange_farewells(reason, timeout_seconds_);
}

double Communicator::seconds_waited() const { return group_ ? group_->seconds_waited : 0; }

}  // namespace wsol
