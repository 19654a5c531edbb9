#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/core/settings.hpp"

namespace wsol {

/// `halved` is stopped early by successive halving.
enum class TrialStatus { pending, finished, diverged, out_of_memory, halved };

/// As files spell it, which is as above.
std::string name_of(TrialStatus status);
std::optional<TrialStatus> trial_status_named(std::string_view name);

struct TrialSummary {
  std::int64_t index = 0;
  TrialStatus status = TrialStatus::pending;
  std::string cell;  ///< DATASET_ARCHITECTURE_METHOD: a cell of the table, whose trials give one winner.
  Settings varied;   ///< What the search chose.
  int epochs = 0;    ///< Trained so far.
  std::optional<double> localization;  ///< On val, after the last of those.
  std::optional<double> loss;          ///< In training, during the last of those.
  bool is_winner = false;

  /// The benchmark's rule: it diverged, or finished with a training loss above 2.
  bool failed_to_converge() const {
    return status == TrialStatus::diverged || (status == TrialStatus::finished && loss > 2.0);
  }
};

struct SweepSummary {
  std::vector<TrialSummary> trials;
  /// The run folders of the winners, each with its test result, relative to the sweep's folder.
  std::vector<std::filesystem::path> winners;
  int halving_factor = 0;  ///< 0 if successive halving was not used.
};

/// Publishes trials.json and trials.csv in the sweep's folder.
void write_sweep_summary(const std::filesystem::path& folder, const SweepSummary& summary);

/// Nothing if `folder` has no trials.json.
std::optional<SweepSummary> read_sweep_summary(const std::filesystem::path& folder);

}  // namespace wsol
