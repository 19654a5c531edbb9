#pragma once

#include <functional>
#include <vector>

#include "wsol/core/files.hpp"
#include "wsol/sweep/sweep.hpp"
#include "wsol/sweep/sweep_progress.hpp"
#include "wsol/train/config.hpp"

namespace wsol {

struct Trial {
  std::int64_t index = 0;
  Settings varied;
  std::string contest;  ///< As in TrialSummary.
  int epochs = 0;
  /// The index of the first trial that has the same inputs (input_settings), which may be this one.
  std::int64_t first_with_its_inputs = 0;
};

/// A sweep's trials and the places of their files. Every rank works it out for itself.
class SweepPlan {
 public:
  /// Checks every trial's settings.
  SweepPlan(const SweepOptions& options, const Settings& fixed);

  const std::vector<Trial>& trials() const { return trials_; }
  const fs::path& folder() const { return folder_; }
  fs::path trial_folder(const Trial& trial) const { return folder_ / trial_subfolder(trial.index); }
  /// Relative to the sweep's folder.
  static fs::path winner_folder(const Trial& trial) {
    return fmt::format("winners/{}/{:05}", trial.contest, trial.index);
  }
  /// The trial as a run in `run_folder` that resumes if it can.
  TrainConfig config_of(const Trial& trial, const fs::path& run_folder) const;

  /// Records in the folder what defines the search, or refuses a folder that holds another search or something else.
  void claim_folder() const;

 private:
  void add_trials(std::int64_t count, const std::function<Settings(std::int64_t)>& draw);
  /// Whether every trial has this value of the flag when it is left out.
  bool is_default(const std::string& flag, const std::string& value) const;

  Settings fixed_;
  Settings definition_;
  fs::path folder_;
  std::vector<Trial> trials_;
  bool batch_follows_ranks_ = false;
};

}  // namespace wsol
