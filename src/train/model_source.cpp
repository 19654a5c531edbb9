#include "wsol/train/model_source.hpp"

#include <ATen/ATen.h>

#include <optional>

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
        sizes_{crop_size, crop_size, options.loader_threads},
        device_(torch_device(options.device)),
        normalization_(options.normalization),
        description_(std::move(description)) {
    if (normalization_ == Normalization::max) description_["normalize"] = "max";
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
    const at::NoGradGuard no_gradients;
    const auto prediction = model_->method->predict(make_inputs(*split_, loader_->next().value(), sizes_, device_));
    const auto maps = prediction.maps.cpu().to(at::kDouble).contiguous();
    MapBatch batch;
    batch.read_map = [maps, normalization = normalization_](std::int64_t position, ScoreMap& map) {
      const auto pixels = maps.size(2) * maps.size(3);
      const std::span raw(maps.const_data_ptr<double>() + (position * pixels), pixels);
      normalize_map(raw, static_cast<int>(maps.size(2)), static_cast<int>(maps.size(3)), normalization, map);
    };
    if (prediction.logits.defined()) batch.ranked_labels = top_five(prediction.logits);
    return batch;
  }

  Settings description() const override { return description_; }

 private:
  ModelFactory make_model_;
  std::shared_ptr<const Model> model_;
  LoaderOptions sizes_;
  at::Device device_;
  Normalization normalization_;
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
