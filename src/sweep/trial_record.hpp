#pragma once

#include "plan.hpp"

namespace wsol {

/// What a trial has come to, which its group's root keeps in the trial's folder as trial.ini.
struct TrialRecord {
  std::string failure;               ///< "diverged", "out_of_memory" or empty.
  std::vector<double> localization;  ///< On val, by epoch from 0.
  std::optional<double> loss;

  int epochs_done() const { return static_cast<int>(localization.size()) - 1; }
};

void write_trial_record(const fs::path& trial_folder, const TrialRecord& record);

/// Every trial's record, empty for one that has none, as the root reads them. Collective.
std::vector<TrialRecord> read_trial_records(const SweepPlan& plan, const Communicator& world);

/// Gives all ranks the records that each has changed. Reading them back would not do: on NFS another node's file can
/// stay unseen for a minute. Collective.
void share_trial_records(std::vector<TrialRecord>& records, const std::vector<std::int64_t>& own,
                         const Communicator& world);

}  // namespace wsol
