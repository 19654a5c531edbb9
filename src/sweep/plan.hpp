#pragma once

#include <functional>
#include <vector>

#include "wsol/core/files.hpp"
#include "wsol/records/layout.hpp"
#include "wsol/sweep/space.hpp"
#include "wsol/sweep/sweep.hpp"
#include "wsol/sweep/sweep_progress.hpp"
#include "wsol/train/config.hpp"

namespace wsol {

struct Trial {
  std::int64_t index = 0;
  Settings varied;
  std::string cell;  ///< As in TrialSummary.
  int epochs = 0;
  /// The index of the first trial that has the same inputs (input_settings), which may be this one.
  std::int64_t first_with_its_inputs = 0;
  /// Likewise for training_settings and for trunk_settings if it has a trunk to share, or else for its training.
  std::int64_t first_with_its_training = 0;
  std::int64_t first_to_share_with = 0;
};

/// A sweep's trials and the places of their files.
class SweepPlan {
 public:
  /// Checks every trial's settings. The trials that the folder already has stay, however few are asked for. Collective.
  SweepPlan(const SweepOptions& options, const Settings& fixed, const Communicator& world = {});

  const std::vector<Trial>& trials() const { return trials_; }
  const SweepLayout& files() const { return files_; }
  /// The trial as a run in `run_folder` that resumes if it can.
  TrainConfig config_of(const Trial& trial, const fs::path& run_folder) const;

  /// Records in the folder what defines the search, or refuses a folder that holds another search or something else.
  void claim_folder() const;

 private:
  void draw_trials(std::int64_t count, const std::function<Settings(std::int64_t)>& draw);
  /// Whether this entry of a definition bears on any trial.
  bool is_in_use(const std::string& entry) const;
  /// Whether every trial has this value of the flag when it is left out.
  bool is_default(const std::string& flag, const std::string& value) const;

  Settings fixed_;
  Settings definition_;
  RecordedFlags recorded_;  ///< The flags that can change the outcome of a trial.
  SweepLayout files_;
  std::optional<SearchSpace> space_;
  std::vector<Trial> trials_;
  bool batch_follows_ranks_ = false;
};

}  // namespace wsol
