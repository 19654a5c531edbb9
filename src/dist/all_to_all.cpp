#include "all_to_all.hpp"

#include <numeric>

#include "group.hpp"

namespace wsol {
namespace {

std::vector<int> starts_of(const std::vector<int>& counts) {
  std::vector<int> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  return starts;
}

}  // namespace

void all_to_all(const Communicator& group, const RowsByRank& sent, const RowsByRank& received, std::size_t row_bytes) {
  MPI_Datatype row = MPI_DATATYPE_NULL;  // So that MPI's int counts rows, and not bytes.
  MPI_Type_contiguous(static_cast<int>(row_bytes), MPI_BYTE, &row);
  MPI_Type_commit(&row);
  const auto sent_starts = starts_of(sent.counts);
  const auto received_starts = starts_of(received.counts);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ialltoallv(sent.data, sent.counts.data(), sent_starts.data(), row, received.data, received.counts.data(),
                 received_starts.data(), row, group.group()->handle, &request);
  MPI_Type_free(&row);  // MPI keeps it for as long as the request needs it.
  group.group()->wait(request, group.timeout_seconds());
}

}  // namespace wsol
