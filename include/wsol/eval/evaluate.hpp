#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "wsol/core/settings.hpp"
#include "wsol/dist/communicator.hpp"
#include "wsol/eval/map_source.hpp"
#include "wsol/eval/result.hpp"
#include "wsol/shards/split.hpp"

namespace wsol {

class Flags;

struct EvalOptions {
  double cam_curve_interval = 0.001;
  bool box_v2_metric = true;       ///< False turns off both of the next two.
  bool multi_contour_eval = true;  ///< Every contour's box is a candidate, not only the largest's.
  bool multi_iou_eval = true;      ///< The headline averages over `iou_threshold_list`, and is otherwise at IoU 50.
  std::vector<int> iou_threshold_list = {30, 50, 70};
  std::optional<double> fixed_threshold;  ///< Also score at this threshold.
  int bootstrap_resamples = 1000;         ///< 0 gives no interval.
  /// A folder for .npy files, or an .h5 file. Empty or FALSE saves nothing, and TRUE means `default_scoremap_path`.
  std::filesystem::path save_scoremaps;
  std::vector<std::string> scores;  ///< The words of Extras.

  /// Binds a flag to each field above.
  void add_flags(Flags& flags);
  /// Throws the InputError that `evaluate` would, so that a long job can fail at its start.
  void check() const;
  Rule rule(TruthKind truth) const;
  /// Where `save_scoremaps` says to save, or an empty path.
  std::filesystem::path scoremap_path() const;

  std::filesystem::path default_scoremap_path = "scoremaps";
  /// Also score at the thresholds that were best in this result, which is normally of val.
  std::optional<Result> thresholds_from;
  std::uint64_t seed = 0;  ///< Of the bootstrap.
  int threads = 0;         ///< Scoring threads of each rank; 0 follows the rank's cores.
  int batch_size = 32;     ///< Ranks take whole batches, so an image's batch never depends on the rank count.
  bool finds_largest_contour_threshold = false;  ///< See Result::largest_contour_threshold.
};

/// The default options, but for those that give this rule.
EvalOptions options_of_rule(const Rule& rule);

/// A command line's flags, in which --box_v2_metric, if it is there, has set the two flags that it stands for. Not for
/// config files, which hold all three.
Settings expand_box_v2_metric(Settings command_line);

/// The images of `split` that the result is of, which are fewer after --num_val_sample_per_class. None if their lists
/// or masks are no longer those that were scored.
std::optional<Split> select_scored(const Split& split, const Result& result);

/// Scores the source's map of every image of the split. The result is complete on every rank, and the same for any
/// number of ranks and threads. The source's `begin` and `next` are called from the calling thread, while other
/// threads score earlier batches. If anything fails on one rank, all ranks throw, as they do for a test
/// split with images that the model has seen. Collective.
Result evaluate(const Split& split, MapSource& source, const EvalOptions& options, const Communicator& group);

}  // namespace wsol
