#pragma once

#include <exception>
#include <optional>

#include "wsol/core/folder_lock.hpp"
#include "wsol/core/log.hpp"
#include "wsol/train/checkpoint.hpp"
#include "wsol/train/config.hpp"

namespace wsol {

/// The files of a run folder.
namespace run_files {
inline constexpr const char* config = "config.ini";
inline constexpr const char* metrics = "metrics.jsonl";
inline constexpr const char* log = "log.log";
inline constexpr const char* last_checkpoint = "last_checkpoint.safetensors";
inline constexpr const char* previous_checkpoint = "previous_checkpoint.safetensors";
inline constexpr const char* best_checkpoint = "best_checkpoint.safetensors";
inline constexpr const char* result = "result.json";
inline constexpr const char* val_result = "val_result.json";
inline constexpr const char* scoremaps = "scoremaps";
inline constexpr const char* progress = "progress.json";
}  // namespace run_files

/// For a run's folder, the checkpoint that the run tests, or else the one that is left. Any other path as it is.
fs::path checkpoint_of(const fs::path& file_or_run);

/// A run's folder, of which the group's root is the only writer. Member functions are collective unless they say not.
class RunFolder {
 public:
  /// Takes the folder, changing nothing in it yet. Refuses one that another job is writing, one that holds something
  /// other than a run, and whatever is left of an earlier run unless that is to be overridden or can be resumed.
  RunFolder(const RunOptions& options, Communicator group);

  /// Not collective.
  fs::path operator/(const char* file) const { return path_ / file; }

  /// Whether the root sees this file.
  bool has(const char* file) const;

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
  void save_history(const History& history) const;
  /// Adds why the run ended to its log. Not collective.
  void log_failure(const std::exception& exception);

 private:
  fs::path path_;
  bool resumes_;
  bool overrides_;
  Communicator group_;
  std::optional<FolderLock> lock_;
  std::optional<log::FileCopy> log_;
};

}  // namespace wsol
