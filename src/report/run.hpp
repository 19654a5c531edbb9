#pragma once

#include <optional>
#include <string>

#include "wsol/core/files.hpp"
#include "wsol/eval/result.hpp"
#include "wsol/report/report.hpp"
#include "wsol/shards/split.hpp"
#include "wsol/train/history.hpp"

namespace wsol::report {

/// A training run, finished or not, or an evaluation.
struct Run {
  std::string name;
  fs::path folder;  ///< The run's, or the one that holds the result file.
  Settings settings;
  History history;
  std::optional<Result> result;
  std::optional<Result> classification_only;  ///< In its place, if the split had no boxes or masks.
  std::string last_log_line;                  ///< Of a run without a result.
  std::int64_t search_trials = 0;             ///< Among which it won, if its sweep was named.
  fs::path given_maps;                        ///< For a result that was saved from Python, which stores none.

  /// Empty if it is not recorded.
  std::string setting(const std::string& flag) const;
  /// --wsol_method, "center", "pretrained cam" for a network that was not trained, or nothing for others' maps.
  std::string method() const;
  /// How the maps were taken from the network, such as "gradcam at layer3", and refined. Empty for the method's own
  /// way.
  std::string extractor() const;
};

/// Reads a run folder or a result file.
Run read_run(const fs::path& path, std::string name);

/// The images of the run's result, in its order. Throws an InputError if they or their truth have changed.
Split reopen_split(const Run& run, int side, const ReportOptions& options);

/// class_names_to_show for the run's result. Empty if its lists are gone or have changed.
std::vector<std::string> class_names_of(const Run& run, const ReportOptions& options);

}  // namespace wsol::report
