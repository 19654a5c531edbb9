#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/core/error.hpp"

namespace wsol {

/// Thrown from a collective that another rank will never join, because it called Communicator::abandon.
class Abandoned : public Error {
 public:
  using Error::Error;
};

/// A handle on a group of ranks, cheap to copy. Every rank of the group must make the same collective calls in the
/// same order, from one thread at a time. run_job (job.hpp) supplies the group of all ranks.
class Communicator {
 public:
  /// A group of this process alone, which needs no MPI.
  Communicator() = default;

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  /// The group of the ranks that pass the same `colour`, in their present order. Collective.
  Communicator split(int colour) const;
  /// The group of the ranks on this rank's node. Collective.
  Communicator split_by_node() const;
  /// The same group, but waiting longer than `seconds` in a collective ends the job, naming the ranks that did not
  /// come. 0, the default, waits for ever.
  Communicator with_timeout(double seconds) const;
  double timeout_seconds() const { return timeout_seconds_; }

  /// Collective.
  void barrier() const;
  /// Sums `values` over the group, in place. Collective.
  void all_reduce(std::span<std::int64_t> values) const;
  void all_reduce(std::span<double> values) const;
  void all_reduce(std::span<float> values) const;
  /// Whether any rank passed true. Collective.
  bool any(bool condition) const;
  /// Replaces `bytes` with those of rank `from`. Collective.
  void broadcast(std::span<std::byte> bytes, int from = 0) const;
  /// The `text` of rank `from`. Collective.
  std::string broadcast(std::string text, int from = 0) const;
  /// Every rank's `bytes`, by rank; under 2 GiB in all. Collective.
  std::vector<std::string> all_gather(std::string_view bytes) const;

  /// Runs `work`, which must make no collective call. If it throws on any rank, all ranks throw the Error of the
  /// lowest such rank, so that they stay in step. Collective.
  void together(const std::function<void()>& work) const;
  /// As `together`, with `work` run on the root alone. Collective.
  void on_root(const std::function<void()>& work) const;

  /// For a rank that fails between collectives, when the job should go on. Makes the others' next collective throw
  /// Abandoned with `reason`, and returns once each has thrown or called this too. The group is then unusable.
  void abandon(const std::string& reason) const;

  /// The time that this rank has spent in the group's collectives.
  double seconds_waited() const;

  struct Group;  ///< MPI's handle, which only this module sees.
  explicit Communicator(std::shared_ptr<Group> group);
  Group* group() const { return group_.get(); }

 private:
  std::shared_ptr<Group> group_;
  int rank_ = 0;
  int size_ = 1;
  double timeout_seconds_ = 0;
};

}  // namespace wsol
