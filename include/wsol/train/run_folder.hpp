#pragma once

#include <exception>
#include <optional>

#include "wsol/core/log_focus.hpp"
#include "wsol/records/layout.hpp"
#include "wsol/records/output.hpp"
#include "wsol/train/checkpoint.hpp"
#include "wsol/train/config.hpp"

namespace wsol {

/// As `differences`, but a run may be made longer.
Differences differences_but_for_length(const Provenance& stored, const Provenance& today);

/// All that a run wrote but its config.ini, which marks the folder as a run's. What people keep there stays.
void remove_run(const RunLayout& run);

/// Throws an InputError if `config` starts from weights that a new run in this folder would replace, however they are
/// linked.
void refuse_own_weights(const RunLayout& run, const TrainConfig& config);

/// A run's folder, of which the group's root is the only writer. Member functions are collective unless they say not.
class RunFolder {
 public:
  /// Takes the folder, changing nothing in it yet. Refuses one that another job is writing, one that holds something
  /// other than a run, and whatever is left of an earlier run unless that is to be overridden or can be resumed.
  RunFolder(const RunOptions& options, Communicator group);

  /// Not collective.
  const RunLayout& files() const { return files_; }

  /// Whether the root sees this file.
  bool has(const fs::path& file) const;

  /// With --resume, the latest undamaged checkpoint, if the run has any.
  std::optional<Checkpoint> checkpoint_to_resume() const;
  /// Removes the run that is overridden, and starts config.ini and the log. Call it once nothing can refuse the run.
  void begin(const Settings& settings);

  /// Before a finished run is extended: moves its results, with copies of all else that they were made from, into a run
  /// folder of their own inside this one.
  void set_results_aside(const Checkpoint& finished) const;

  /// `make` is called on the root alone. The earlier last checkpoint becomes the previous one.
  void save_last(const std::function<Checkpoint()>& make) const;
  void save_best(const std::function<Checkpoint()>& make) const;
  /// After the last epoch, has the best checkpoint say that it is the best of the whole run.
  void mark_best_as_final(const TrainConfig& config, const Provenance& run) const;
  void save_history(const History& history) const;
  /// While the result lives, lines go to no other run's log. Not collective.
  log::Focus focus_log() const { return log::Focus(log_ ? &*log_ : nullptr); }
  /// Adds why the run ended to its log. Not collective.
  void log_failure(const std::exception& exception);

 private:
  RunLayout files_;
  bool resumes_;
  bool overrides_;
  Communicator group_;
  Output output_;
  std::optional<log::FileCopy> log_;
};

}  // namespace wsol
