#pragma once

#include "plan.hpp"
#include "wsol/sweep/summary.hpp"
#include "wsol/train/history.hpp"

namespace wsol {

/// What a trial has come to, which its group's root keeps in the trial's folder as trial.ini.
struct TrialRecord {
  std::optional<TrialStatus> failure;  ///< `diverged` or `out_of_memory`.
  std::vector<double> localization;    ///< On val, by epoch from 0.
  std::optional<double> loss;
  Provenance inputs;  ///< Without flags, which the sweep's definition covers.
  std::string error;  ///< The message of the failure.

  int epochs_done() const { return static_cast<int>(localization.size()) - 1; }
  bool is_empty() const { return !failure && localization.empty(); }
};

TrialRecord record_of(const History& history, const Provenance& inputs);

void write_trial_record(const SweepPlan& plan, const Trial& trial, const TrialRecord& record);

/// Every trial's record as the root reads them. It is empty for a trial that has none, and after a warning for one
/// whose record is damaged, so that the trial is taken up from its checkpoint. Collective.
std::vector<TrialRecord> read_trial_records(const SweepPlan& plan, const Communicator& world);

/// Gives all ranks the records that each has changed. Reading them back would not do: on NFS another node's file can
/// stay unseen for a minute. Collective.
void share_trial_records(std::vector<TrialRecord>& records, const std::vector<std::int64_t>& own,
                         const Communicator& world);

}  // namespace wsol
