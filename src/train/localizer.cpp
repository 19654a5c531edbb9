#include "wsol/train/localizer.hpp"

#include <ATen/ATen.h>

#include "wsol/inference/extractors.hpp"
#include "wsol/lists/benchmark.hpp"
#include "wsol/train/inputs.hpp"
#include "wsol/train/method_identity.hpp"

namespace wsol {
namespace {

/// The lower label wins a tie, on any device.
std::vector<std::vector<int>> top_five(const at::Tensor& logits) {
  const auto order = logits.argsort(/*stable=*/true, 1, /*descending=*/true).slice(1, 0, 5).to(at::kInt).contiguous();
  std::vector<std::vector<int>> ranked;
  for (const auto& row : order.unbind()) ranked.emplace_back(row.data_ptr<int>(), row.data_ptr<int>() + row.numel());
  return ranked;
}

std::shared_ptr<const Model> load_model(const Checkpoint& checkpoint, const Device& device) {
  auto model = std::make_shared<Model>(model_config_of(checkpoint), Classes{checkpoint.class_count, false}, 0,
                                       torch_device(device));
  load_weights(model->weights, checkpoint.file, "", {momentum_prefix});
  return model;
}

}  // namespace

Localizer::Localizer(std::shared_ptr<const Model> model, LocalizerOptions options, const Settings& weights,
                     Provenance provenance)
    : model_(std::move(model)), options_(std::move(options)), provenance_(std::move(provenance)) {
  options_.extraction.check(model_->config);
  auto& flags = provenance_.map_flags = options_.extraction.description(model_->config);
  if (options_.maps.normalization != Normalization::minmax) flags.merge(options_.maps.description());
  description_ = overlay(weights, flags);
}

Localizer::Localizer(const Checkpoint& checkpoint, const LocalizerOptions& options)
    : Localizer(load_model(checkpoint, options.device), options, {{"checkpoint", fs::absolute(checkpoint.file.origin)}},
                checkpoint.provenance) {
  note_edited_method(checkpoint, provenance_.map_flags);
  provenance_.weights = weights_fingerprint(checkpoint.file);
  description_["checkpoint_checksum"] = hexadecimal(*provenance_.weights);
  classes_ = {
      .class_count = checkpoint.class_count, .file = {checkpoint.file.origin}, .class_names = checkpoint.class_names};
}

int Localizer::side() const { return options_.extraction.side(model_->config); }

bool Localizer::classifies() const { return !find_method(model_->config.wsol_method).trains_on_truth; }

void Localizer::check_classes(const Split& split) const {
  if (!classes_ || !classifies()) return;
  const auto& origin = classes_->file.origin;
  if (const auto difference = class_difference(*classes_, split.dataset(), split.class_count(), split.class_names())) {
    throw InputError(
        "{}. Use the lists that it was trained on; if classes were only renamed, and keep their labels, put the "
        "earlier names in the dataset's class_names.txt",
        *difference);
  }
  if (!classes_->class_names.empty() && split.class_names().empty() && find_benchmark(split.dataset()) == nullptr) {
    throw InputError(
        "{} knows its classes by name, and nothing shows that the labels of {} mean the same; name them in its "
        "class_names.txt",
        origin, split.dataset());
  }
}

Localization Localizer::localize(std::span<const std::uint8_t> pixels, std::span<const std::int64_t> labels) const {
  const auto device = torch_device(options_.device);
  Inputs inputs{normalised_images(pixels, side(), device)};
  const auto count = inputs.images.size(0);
  inputs.labels =
      upload(labels.empty() ? at::zeros({count}, at::kLong) : at::tensor(at::IntArrayRef(labels.data(), labels.size())),
             device);
  if (labels.empty() && classifies()) {
    // A map is taken for a label, so a first pass must find that.
    const at::NoGradGuard no_gradients;
    inputs.labels = model_->method->predict(inputs).logits.argmax(1);
  }
  const auto prediction = extract(options_.extraction, model_->config, *model_->method, inputs);
  const auto on_host = [&](const at::Tensor& values) {
    auto host = values.cpu().to(at::kDouble).contiguous();
    if (std::isfinite(host.sum().item<double>())) return host;
    throw NotFinite(
        "the maps or logits of {} have a NaN or an infinity, so they cannot be used; its training has probably "
        "diverged",
        classes_ ? classes_->file.origin : "the network");
  };

  Localization found;
  found.read_map = [maps = on_host(prediction.maps), options = options_.maps](std::int64_t position, ScoreMap& map) {
    const auto area = maps.size(2) * maps.size(3);
    const std::span raw(maps.const_data_ptr<double>() + (position * area), area);
    normalize_map(raw, static_cast<int>(maps.size(2)), static_cast<int>(maps.size(3)), *options.normalization, map,
                  options.ivr_percentile);
  };
  const auto chosen = inputs.labels.cpu();
  found.labels.assign(chosen.const_data_ptr<std::int64_t>(), chosen.const_data_ptr<std::int64_t>() + count);
  if (!prediction.logits.defined()) return found;
  const auto logits = on_host(prediction.logits);
  found.ranked_labels = top_five(logits);
  const auto probabilities = label_logits(logits.softmax(1), chosen).contiguous();
  found.probabilities.assign(probabilities.const_data_ptr<double>(), probabilities.const_data_ptr<double>() + count);
  return found;
}

void ModelMaps::begin(const Split& split, std::vector<ImageRange> batches) {
  split_ = split;
  const auto plan = [batches](std::int64_t batch) {
    std::vector<View> views(batches[batch].count);
    for (std::int64_t i = 0; i < batches[batch].count; ++i) views[i].image = batches[batch].first + i;
    return views;
  };
  loader_.emplace(split, std::ssize(batches), plan, LoaderOptions{side(), side(), threads_});
}

MapBatch ModelMaps::next() {
  const auto batch = loader_->next().value();
  std::vector<std::int64_t> labels(batch.views.size());
  std::ranges::transform(batch.views, labels.begin(), [&](const View& view) { return split_->label(view.image); });
  try {
    auto found = localizer_.localize(std::span(batch.pixels).first(labels.size() * side() * side() * 3), labels);
    return {std::move(found.read_map), std::move(found.ranked_labels)};
  } catch (const Localizer::NotFinite&) {
    was_not_finite_ = true;
    throw;
  }
}

}  // namespace wsol
