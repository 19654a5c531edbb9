#pragma once

#include "wsol/core/error.hpp"
#include "wsol/train/checkpoint.hpp"
#include "wsol/train/config.hpp"
#include "wsol/train/history.hpp"
#include "wsol/train/worker.hpp"

namespace wsol {

/// Thrown on all ranks when the loss or a weight stops being finite. The last checkpoint is from before that.
class Diverged : public Error {
 public:
  using Error::Error;
};

/// Thrown on all ranks after a stop signal (stop_signal.hpp), once a checkpoint is written.
class Stopped : public Error {
 public:
  explicit Stopped(const std::string& message) : Error(Status::stopped_early, message) {}
};

struct RunGoal {
  TrainConfig config;
  int last_epoch;
};

struct RunOutcome {
  History history;
  std::optional<std::string> divergence;  ///< What Diverged would say.
};

/// Starts or resumes each run in its folder, and trains until its `last_epoch` is validated or it diverges. Work that
/// they have in common (sharing.hpp) is done once, and each ends as it would alone. Never opens the test split.
/// Collective.
std::vector<RunOutcome> train_together(const std::vector<RunGoal>& goals, Worker& worker);

/// Trains to the end, then tests once: resuming a run that has its result only reads it, if it is of today's data. The
/// result is complete on the root. Collective.
Result train_and_test(const TrainConfig& wanted, Worker& worker);

/// Throws an InputError if the result that is kept at `path` is not of today's test split.
void check_tested_on(const Result& result, const fs::path& path, const Split& test);

}  // namespace wsol
