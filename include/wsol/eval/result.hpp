#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "wsol/core/settings.hpp"
#include "wsol/metrics/rule.hpp"

namespace wsol {

/// "MaxBoxAcc@30" and so on, "GT-known Loc", "Top-1 Loc", "Top-5 Loc", "pIoU" or "mPxAP". All scores are percentages.
struct Score {
  std::string name;
  double value = 0;
  std::optional<double> threshold;  ///< Of the score map, where the score has one.
};

/// Scores at thresholds that were not chosen on this split.
struct ScoresAtThresholds {
  std::string origin;       ///< "fixed", or the name of the split on which they were best.
  double localization = 0;  ///< Box accuracy averaged as the headline is, or pixel IoU.
  std::vector<Score> scores;
};

/// A 95% bootstrap interval over images.
struct Interval {
  double low = 0;
  double high = 0;
  int resamples = 0;
  std::uint64_t seed = 0;
};

struct ClassScore {
  int label = 0;
  std::int64_t images = 0;
  /// The headline metric of this class's images alone. None for masks without a foreground pixel.
  std::optional<double> localization;
  /// Box accuracy or pixel IoU at the thresholds that are best for the whole split.
  double at_split_thresholds = 0;
};

struct ImageOutcome {
  std::string id;
  int label = 0;
  int predicted_label = -1;  ///< The likeliest, or -1 if the source predicts none.
  int label_rank = 0;        ///< The label's place among the predictions, 1 to 5; 0 if it has none.
  /// In percent: the best box's IoU at `Result::quality_threshold`, rounded down, or the image's own pixel IoU there.
  double quality = 0;
  Evidence evidence;
};

struct Result {
  std::string dataset;
  std::string split;
  std::int64_t images = 0;
  bool is_official = false;
  std::uint64_t fingerprint = 0;  ///< Split::fingerprint().

  std::string metric;  ///< rule.name(): "MaxBoxAccV2", "MaxBoxAcc", "PxAP" or a variant.
  Rule rule;
  double localization = 0;
  std::optional<Interval> interval;
  std::optional<double> classification;  ///< Top-1 accuracy, if the source predicts labels.
  std::vector<Score> scores;
  std::vector<ScoresAtThresholds> at_thresholds;
  /// For boxes, each IoU's ("30") correct images per threshold. For masks, the "foreground" and "background"
  /// histograms, lowest bin first.
  std::map<std::string, std::vector<std::int64_t>> counts;
  std::vector<ClassScore> classes;  ///< Those that have images, by label.

  double quality_threshold = 0;        ///< The best threshold of GT-known Loc or of pIoU.
  std::vector<ImageOutcome> outcomes;  ///< In list order. Empty if a result was read without its outcomes file.

  std::vector<std::string> notes;  ///< What a reader of the figures should know, such as that maps were resized.
  Settings source;                 ///< MapSource::description().
  Settings settings;               ///< The caller's to fill.
  std::map<std::string, std::string> versions;

  /// The score of that name, or null.
  const Score* find_score(const std::string& name) const;
};

/// Publishes NAME.json, and beside it the per-image outcomes: NAME.outcomes.h5 for programs, NAME.images.csv for
/// people.
void write_result(const std::filesystem::path& path, const Result& result);

/// Reads a result file, or a run folder's result.json, with its outcomes if they are beside it.
Result read_result(const std::filesystem::path& path);

/// The closing table, without a final newline.
std::string format_result(const Result& result);

}  // namespace wsol
