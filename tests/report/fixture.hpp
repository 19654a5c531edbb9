#pragma once

#include <string>
#include <vector>

#include "support/support.hpp"
#include "wsol/eval/result.hpp"
#include "wsol/report/report.hpp"
#include "wsol/shards/options.hpp"
#include "wsol/sweep/summary.hpp"

namespace wsol::test {

/// Text that would be markup, a command or a formula if it were not escaped.
inline const std::string hostile = R"(=<u id='x'>"a"&amp;|_%$#{\}^~)";

/// A drawn dataset, and runs on it of a stand-in model. Its checkpoint holds a number, and its map of test image i is
/// the truth moved sideways by i times that many pixels.
class Report : public ::testing::Test {
 protected:
  Report();

  /// Draws the dataset that later runs use. Without this call they use one with boxes.
  void draw_dataset(const std::string& name, bool has_masks, int seed = 0);
  Result make_run(const std::string& name, int drift, const Settings& settings = {});
  /// Runs called NAME0, NAME1 and so on, which differ in their seed and their drift.
  std::vector<Result> make_seeds(const std::string& name, const std::vector<int>& drifts,
                                 const Settings& settings = {});
  /// Trial i has lr 10^-(i % 5) and, unless it diverged, score i % 97. Every fourth diverged, and the next after it
  /// ended with a loss of 3. Writes no files.
  static SweepSummary make_sweep(int trials);

  /// Reports on these paths under `folder_`, and returns the file's content.
  std::string report(const std::vector<std::string>& names, const std::string& output = "");

  TemporaryFolder folder_;
  DataOptions data_;
  ReportOptions options_;
};

}  // namespace wsol::test
