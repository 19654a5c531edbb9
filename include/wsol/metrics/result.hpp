#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wsol/core/settings.hpp"
#include "wsol/metrics/errors.hpp"
#include "wsol/metrics/extras.hpp"
#include "wsol/metrics/rule.hpp"
#include "wsol/records/provenance.hpp"

namespace wsol {

/// A 95% bootstrap interval over images.
struct Interval {
  double low = 0;
  double high = 0;
  int resamples = 0;
  std::uint64_t seed = 0;
};

/// "MaxBoxAcc@30" and so on, "GT-known Loc", "Top-1 Loc", "Top-5 Loc", "pIoU", "mPxAP", "mAP" or the title of an Extra.
/// All scores are percentages.
struct Score {
  std::string name;
  double value = 0;
  std::optional<double> threshold;   ///< Of the score map, where the score has one.
  std::optional<Interval> interval;  ///< Only an Extra has one.
};

/// Scores at thresholds that were not chosen on this split.
struct ScoresAtThresholds {
  std::string origin;       ///< "fixed", or the name of the split on which they were best.
  double localization = 0;  ///< Box accuracy averaged as the headline is, or pixel IoU.
  std::vector<Score> scores;
};

struct ClassScore {
  int label = 0;
  std::int64_t images = 0;
  /// The headline metric of this class's images alone. None for masks without a foreground pixel.
  std::optional<double> localization;
  /// Box accuracy or pixel IoU at the thresholds that are best for the whole split.
  double at_split_thresholds = 0;
};

/// The images whose object has one of the `object_sizes`, at the thresholds that are best for the whole split.
struct SizeScore {
  std::string size;
  std::int64_t images = 0;
  double localization = 0;
  std::vector<Score> scores;
};

struct ErrorCounts {
  double threshold = 0;
  std::array<std::int64_t, error_kinds.size()> counts{};  ///< By ErrorKind.
};

/// Pixels, for the background and then each class.
struct SeedCounts {
  std::vector<std::int64_t> truth;
  std::vector<std::vector<std::int64_t>> predicted;  ///< At each of the `seed_thresholds`.
  std::vector<std::vector<std::int64_t>> both;

  /// In percent. None for 0 / 0.
  std::optional<double> iou(std::size_t value, int threshold) const;
};

/// What lies behind a seed mIoU.
struct Segmentation {
  std::string score;          ///< The name of the one that this is of.
  int best_threshold = 0;     ///< A place among the `seed_thresholds`.
  std::string chosen_on;      ///< The split on which that is best.
  std::vector<double> means;  ///< At each threshold.
  SeedCounts counts;
};

/// How one map did in the pointing games.
struct Games {
  static constexpr int unplayed = -1;  ///< They were not asked for, or there is no object.
  static constexpr int missed = 0;
  static constexpr int near = 1;
  static constexpr int on_object = 2;
  static constexpr int all_energy = 1'000'000'000;

  int pointing = unplayed;
  int energy = 0;  ///< On the object.

  bool operator==(const Games&) const = default;
};

using SeedEvidence = std::vector<std::uint32_t>;

/// What concerns all of an image's classes together. Each is empty unless its score was asked for.
struct WholeImage {
  Evidence corloc;  ///< As for boxes: 100 at the cuts where the image's one box is correct, and otherwise 0.
  SeedEvidence seeds;
};

/// Of an image and one of its classes. Those of one image follow each other, by label.
struct ImageOutcome {
  std::string id;
  int label = 0;
  int predicted_label = -1;  ///< The likeliest, or -1 if the source predicts none.
  int label_rank = 0;        ///< The label's place among the predictions, 1 to 5; 0 if it has none.
  /// In percent: the best box's IoU at `Result::quality_threshold`, rounded down, or the image's own pixel IoU there.
  double quality = 0;
  Evidence evidence;
  int error_kind = -1;  ///< An ErrorKind, or -1 if the result has none.
  int object_area = 0;  ///< As object_area gives it, where there is an `error_kind`.
  Games games;
  WholeImage whole;  ///< In the image's first outcome.
};

/// The entries of Result::source that only say which files the maps came from.
inline constexpr std::array source_files{"checkpoint", "checkpoint_checksum", "scoremap_root", "predictions"};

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
  /// Of the images' contents, where the maps were made from them.
  Fingerprint image_fingerprint;
  Settings inputs;        ///< Where the lists, masks and images were really read.
  Provenance provenance;  ///< Of the maps.
  /// The best for the box of the largest contour, where that was sought beside a rule of all contours.
  std::optional<double> largest_contour_threshold;

  /// How many pairs of an image and one of its classes were scored, if the lists allow an image several. Otherwise 0.
  std::int64_t pairs = 0;
  int class_count = 0;                ///< 0 if it was not recorded.
  std::optional<ErrorCounts> errors;  ///< These two are of boxes.
  std::vector<SizeScore> sizes;       ///< Those that have images.
  std::optional<Segmentation> segmentation;

  /// How many maps were scored. There is an outcome for each.
  std::int64_t samples() const { return pairs > 0 ? pairs : images; }
  /// Images count from 0.
  std::vector<std::uint32_t> image_of_each_outcome() const;
  ImagesUsed scored_on() const;

  /// The score of that name, or null.
  const Score* find_score(const std::string& name) const;
};

/// Those of Result::inputs that are the flags of the mask rule.
Settings mask_rule_in(Settings inputs);

/// The name of the score of box accuracy at an IoU, given in percent.
std::string accuracy_name(int iou);

/// Whether scoring by this rule could have given evidence of this length.
bool fits_rule(const Evidence& evidence, const Rule& rule);

/// Whether scoring could have given this result such outcomes.
bool fits_result(const std::vector<ImageOutcome>& outcomes, const Result& result);

/// "200 images", with the number of pairs if there are any.
std::string describe_images(const Result& result);

/// How the bytes of pack_outcomes start.
inline constexpr std::string_view packed_outcomes_signature = "wsol_dist outcomes\n";
/// Outcomes as versioned bytes with a checksum, for where there is no HDF5. InputErrors name `origin`.
std::string pack_outcomes(const std::vector<ImageOutcome>& outcomes);
std::vector<ImageOutcome> unpack_outcomes(std::string_view bytes, const std::string& origin);

/// The closing table, without a final newline.
std::string format_result(const Result& result);

}  // namespace wsol
