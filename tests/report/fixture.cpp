#include "report/fixture.hpp"

#include "wsol/eval/evaluate.hpp"
#include "wsol/shards/shapes.hpp"
#include "wsol/train/history.hpp"

namespace wsol::test {
namespace {

class DriftingTruth : public MapSource {
 public:
  explicit DriftingTruth(const fs::path& checkpoint)
      : checkpoint_(checkpoint), drift_(std::stoi(read_file(checkpoint))) {}

  void begin(const Split& split, std::vector<ImageRange> batches) override {
    split_ = split;
    batches_ = std::move(batches);
  }
  MapBatch next() override {
    return {
        [this, first = batches_[done_++].first](std::int64_t position, ScoreMap& map) { fill(first + position, map); }};
  }
  Settings description() const override { return {{"checkpoint", checkpoint_}}; }

 private:
  void fill(std::int64_t image, ScoreMap& map) const {
    const auto name = fs::path(split_->id(image)).stem().string();
    const int shift = drift_ * std::stoi(name.substr(name.find_last_not_of("0123456789") + 1));
    const bool has_mask = split_->truth_kind() == TruthKind::masks;
    const auto mask = has_mask ? split_->mask(image) : TruthMask();
    const auto box = has_mask ? Box() : split_->boxes(image).front();
    for (int pixel = 0; pixel < map_pixels; ++pixel) {
      const int x = (pixel + shift) % map_side;
      const int y = pixel / map_side;
      map[pixel] = has_mask ? mask[(y * map_side) + x] == mask_foreground
                            : x >= box.x0 && x < box.x1 && y >= box.y0 && y < box.y1;
      map[pixel] *= 0.5;
    }
  }

  fs::path checkpoint_;
  int drift_;
  std::optional<Split> split_;
  std::vector<ImageRange> batches_;
  std::size_t done_ = 0;
};

}  // namespace

Report::Report()
    : data_{.data_root = folder_ / "images", .metadata_root = folder_ / "lists", .shard_root = folder_ / "shards"},
      options_{.examples = 2, .bootstrap_resamples = 100} {
  options_.reopen_model = [](const Settings& description, const std::string& /*dataset*/) {
    return std::make_unique<DriftingTruth>(description.at("checkpoint"));
  };
}

void Report::draw_dataset(const std::string& name, bool has_masks, int seed) {
  data_ = generate_shapes(data_, {.name = name,
                                  .truth = has_masks ? TruthKind::masks : TruthKind::boxes,
                                  .train_images = 0,
                                  .val_images = 0,
                                  .test_images = 12,
                                  .seed = seed});
}

Result Report::make_run(const std::string& name, int drift, const Settings& settings) {
  if (data_.dataset_name.empty()) draw_dataset("Boxes", false);
  const auto checkpoint = folder_ / name / "last_checkpoint.safetensors";
  write_file(checkpoint, std::to_string(drift));
  DriftingTruth model(checkpoint);
  auto result =
      evaluate(open_split(data_, {.name = "test"}, {}), model, {.bootstrap_resamples = 100, .threads = 1}, {});
  result.settings = overlay(settings, {{"architecture", "resnet50"},
                                       {"wsol_method", "cam"},
                                       {"dataset_name", data_.dataset_name},
                                       {"data_root", data_.data_root},
                                       {"metadata_root", data_.metadata_root},
                                       {"shard_root", data_.shard_root}});
  write_result(folder_ / name / "result.json", result);
  write_file(folder_ / name / "config.ini", format_settings(result.settings));
  write_file(folder_ / name / "metrics.jsonl", format_history({{0, "val", {}, 25, 30},
                                                               {1, "train", 1.5},
                                                               {1, "val", {}, 50, 60},
                                                               {2, "train", 0.5},
                                                               {2, "val", {}, 75, 70}}));
  return result;
}

std::vector<Result> Report::make_seeds(const std::string& name, const std::vector<int>& drifts,
                                       const Settings& settings) {
  std::vector<Result> results;
  for (const int drift : drifts) {
    const auto seed = std::to_string(results.size());
    results.push_back(
        make_run(name + seed, drift, overlay(settings, {{"epochs", "2"}, {"lr", "0.1"}, {"seed", seed}})));
  }
  return results;
}

SweepSummary Report::make_sweep(int trials) {
  SweepSummary sweep;
  for (int i = 0; i < trials; ++i) {
    const Settings varied{{"lr", fmt::format("1e-{}", i % 5)}, {"large_feature_map", i % 3 == 0 ? "TRUE" : "FALSE"}};
    sweep.trials.push_back({i, TrialStatus::diverged, "Boxes_resnet50_cam", varied});
    if (i % 4 > 0)
      sweep.trials.back() = {i, TrialStatus::finished, "Boxes_resnet50_cam", varied, 2, i % 97, i % 4 == 1 ? 3 : 0.5};
  }
  return sweep;
}

std::string Report::report(const std::vector<std::string>& names, const std::string& output) {
  std::vector<fs::path> inputs;
  inputs.reserve(names.size());
  for (const auto& name : names) inputs.push_back(folder_ / name);
  options_.output = output.empty() ? "" : folder_ / output;
  return read_file(write_report(inputs, options_));
}

}  // namespace wsol::test
