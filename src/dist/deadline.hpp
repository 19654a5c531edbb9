#pragma once

#include <string>
#include <thread>

namespace wsol {

/// Bounds a wait that nothing can interrupt, such as one inside NCCL. If this still exists after `seconds`, another
/// thread ends the job, saying that `what` did not end.
class Deadline {
 public:
  Deadline(double seconds, std::string what);

 private:
  std::jthread timer_;
};

}  // namespace wsol
