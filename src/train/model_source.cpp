#include "wsol/train/model_source.hpp"

#include <ATen/ATen.h>

#include <optional>

#include "wsol/inference/extractors.hpp"
#include "wsol/train/inputs.hpp"

namespace wsol {
namespace {

/// The lower label wins a tie, on any device.
std::vector<std::vector<int>> top_five(const at::Tensor& logits) {
  const auto order =
      logits.argsort(/*stable=*/true, 1, /*descending=*/true).slice(1, 0, 5).to(at::kInt).cpu().contiguous();
  std::vector<std::vector<int>> ranked;
  for (const auto& row : order.unbind()) ranked.emplace_back(row.data_ptr<int>(), row.data_ptr<int>() + row.numel());
  return ranked;
}

class ModelSource : public MapSource {
 public:
  ModelSource(ModelFactory make_model, int crop_size, const InferenceOptions& options, Settings description)
      : make_model_(std::move(make_model)),
        extraction_(options.extraction.value_or(Extraction())),
        side_(extraction_.eval_size > 0 ? extraction_.eval_size : crop_size),
        sizes_{side_, side_, options.loader_threads},
        device_(torch_device(options.device)),
        map_options_{options.normalization, options.ivr_percentile},
        description_(std::move(description)) {
    if (options.normalization != Normalization::minmax)
      description_ = overlay(map_options_.description(), description_);
  }

  void begin(const Split& split, std::vector<ImageRange> batches) override {
    if (!model_) model_ = std::exchange(make_model_, nullptr)(split);
    split_ = split;
    const auto plan = [batches](std::int64_t batch) {
      std::vector<View> views(batches[batch].count);
      for (std::int64_t i = 0; i < batches[batch].count; ++i) views[i].image = batches[batch].first + i;
      return views;
    };
    loader_.emplace(split, std::ssize(batches), plan, sizes_);
  }

  MapBatch next() override {
    const auto inputs = make_inputs(*split_, loader_->next().value(), sizes_, device_);
    const auto prediction = extract(extraction_, model_->config, *model_->method, inputs);
    const auto maps = prediction.maps.cpu().to(at::kDouble).contiguous();
    MapBatch batch;
    batch.read_map = [maps, options = map_options_](std::int64_t position, ScoreMap& map) {
      const auto pixels = maps.size(2) * maps.size(3);
      const std::span raw(maps.const_data_ptr<double>() + (position * pixels), pixels);
      normalize_map(raw, static_cast<int>(maps.size(2)), static_cast<int>(maps.size(3)), *options.normalization, map,
                    options.ivr_percentile);
    };
    if (prediction.logits.defined()) batch.ranked_labels = top_five(prediction.logits);
    return batch;
  }

  Settings description() const override { return description_; }

 private:
  ModelFactory make_model_;
  std::shared_ptr<const Model> model_;
  Extraction extraction_;
  int side_;
  LoaderOptions sizes_;
  at::Device device_;
  MapOptions map_options_;
  Settings description_;
  std::optional<Split> split_;
  std::optional<Loader> loader_;
};

}  // namespace

std::unique_ptr<MapSource> model_source(ModelFactory make_model, int crop_size, const InferenceOptions& options,
                                        Settings description) {
  return std::make_unique<ModelSource>(std::move(make_model), crop_size, options, std::move(description));
}

}  // namespace wsol
