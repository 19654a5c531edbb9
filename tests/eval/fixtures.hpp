#pragma once

#include <functional>
#include <string>
#include <vector>

#include "metrics/sample_maps.hpp"
#include "wsol/core/files.hpp"
#include "wsol/eval/evaluate.hpp"
#include "wsol/eval/sources.hpp"

namespace wsol::test {

inline constexpr Box true_box{50, 50, 149, 149};

/// 1 on `true_box` and 0.6 around it.
inline ScoreMap plateau_map() { return box_map(true_box, 1, 0.6); }

/// The dataset "Toy" under `folder`, with its roots named as the flags' defaults are.
DataOptions toy_options(const fs::path& folder);

/// Writes Toy's test and val splits, which are alike. Image i is "c<label>/<i>.jpg", has label i % classes, and has
/// `true_box` as its box or mask. The masks of `empty_class` have no foreground.
void write_toy(const fs::path& folder, int images, TruthKind truth = TruthKind::boxes, int classes = 6,
               int empty_class = -1);
Split open_toy(const fs::path& folder, const std::string& split = "test", const Communicator& group = {});

/// `channels` interleaved values for each of 224 x 224 pixels.
void write_png(const fs::path& path, const std::vector<int>& values, int bits, int channels = 1);

/// Maps and predictions that are functions of the image.
class MadeMaps : public MapSource {
 public:
  std::function<ScoreMap(std::int64_t image)> map_of;
  std::function<std::vector<int>(std::int64_t image)> labels_of;

  /// `true_box` with this share of seeded clutter, and seeded predictions.
  static MadeMaps cluttered(double clutter, std::uint64_t seed = 0);
  static MadeMaps of(const std::vector<ScoreMap>& maps);

  void begin(const Split& split, std::vector<ImageRange> batches) override;
  MapBatch next() override;
  Settings description() const override { return {{"made", "here"}}; }

 private:
  std::vector<ImageRange> batches_;
};

/// On this process alone.
Result evaluate_maps(const Split& split, MadeMaps maps, const EvalOptions& options = {});

/// All that write_result stores, as text. Uses the file `scratch`.json and those beside it.
std::string stored_form(const Result& result, const fs::path& scratch);

}  // namespace wsol::test
