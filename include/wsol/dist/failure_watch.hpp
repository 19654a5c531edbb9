#pragma once

#include <functional>
#include <thread>

#include "wsol/dist/communicator.hpp"

namespace wsol {

/// Frees ranks that wait for a failed peer where a Communicator cannot reach them: on a GPU that is inside a
/// collective. The ranks of a group make their watches in the same order.
class FailureWatch {
 public:
  /// A thread calls `release`, once, if any rank announces a failure. Destruction waits for that call to return.
  FailureWatch(Communicator group, std::function<void()> release);

  /// Has every rank's `release` called, this one's too, and returns when this one's has been. The caller must go on to
  /// abandon the group or to end the job, unless all ranks are failing alike.
  void announce_failure();
  bool has_failure() const;
  /// For a rank whose wait was broken off by `release`. As a collective that the failed rank never joins would, this
  /// throws Abandoned when that rank abandons the group, and does not return if it ends the job.
  [[noreturn]] void await_outcome() const;

 private:
  Communicator group_;
  int tag_;
  std::jthread thread_;  // Last, so that it ends before what it uses.
};

}  // namespace wsol
