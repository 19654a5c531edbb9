#include "wsol/eval/sources.hpp"

#include "predictions.hpp"
#include "stored_maps.hpp"
#include "wsol/core/flags.hpp"

namespace wsol {
namespace {

class CenterBaseline : public MapSource {
 public:
  void begin(const Split& /*split*/, std::vector<ImageRange> /*batches*/) override {}
  MapBatch next() override {
    return {[this](std::int64_t /*position*/, ScoreMap& map) { map = map_; }};
  }
  Settings description() const override { return {{"baseline", "center"}}; }

 private:
  ScoreMap map_ = center_map();
};

}  // namespace

void SourceOptions::add_flags(Flags& flags) {
  flags.add("scoremap_root", &scoremap_root, "a folder of <id>.npy or <id>.png maps, or one HDF5 file of all maps");
  flags.add("baseline", &baseline, "score a map that ignores the image").choices({"center"});
  flags.add("normalize", &normalize, "resize raw maps cubically and bring them into [0, 1]")
      .choices({normalization_names.begin(), normalization_names.end()});
  flags.add("ivr_percentile", &ivr_percentile, "the share of each map that --normalize ivr sets to 0").range(0, 1);
  flags.add("predictions", &predictions, "a CSV of id,label,label,... (likeliest first), for Top-1 and Top-5 Loc");
}

std::unique_ptr<MapSource> open_map_source(const SourceOptions& options) {
  if (options.scoremap_root.empty() == options.baseline.empty()) {
    throw InputError(
        "give exactly one source of maps: --scoremap_root, --checkpoint, --pretrained or --baseline center");
  }
  options.map_options().check();
  auto maps = options.baseline.empty() ? open_stored_maps(options) : std::make_unique<CenterBaseline>();
  return options.predictions.empty() ? std::move(maps) : with_predictions(std::move(maps), options.predictions);
}

std::unique_ptr<MapSource> reopen_map_source(const Settings& description) {
  if (!description.contains("scoremap_root") && !description.contains("baseline")) return nullptr;
  SourceOptions options;
  Flags flags;
  options.add_flags(flags);
  flags.apply_known(description);
  return open_map_source(options);
}

}  // namespace wsol
