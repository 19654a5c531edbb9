#include "wsol/train/localizer.hpp"

#include <ATen/ATen.h>

#include "frozen_trunk.hpp"
#include "shared_trunk.hpp"
#include "wsol/inference/extractors.hpp"
#include "wsol/lists/benchmark.hpp"
#include "wsol/train/inputs.hpp"
#include "wsol/train/method_identity.hpp"
#include "wsol/train/sharing.hpp"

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
  if (options_.refiner) flags.merge(options_.refiner->description());
  description_ = overlay(weights, flags);
  if (options_.cache == nullptr || options_.extraction.extractor != "native" || !has_shared_trunk(model_->config)) {
    options_.trunk.reset();
  } else if (!options_.trunk) {
    options_.trunk = trunk_digest(*model_);
  }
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

bool Localizer::classifies() const {
  return !options_.has_random_head && !find_method(model_->config.wsol_method).trains_on_truth;
}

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

/// One batch before the network, which is run no more often than the maps that are asked for need.
class Localizer::Look {
 public:
  Look(const Localizer& localizer, std::span<const std::uint8_t> pixels)
      : localizer_(localizer),
        images_(normalised_images(pixels, localizer.side(), torch_device(localizer.options_.device))) {
    if (const auto& options = localizer.options_; options.trunk)
      features_ = cached_features(*localizer.model_->method, *options.trunk, pixels, images_, *options.cache);
  }

  /// Of each image the likeliest class, and then the others that have at least this share of it.
  std::vector<std::vector<int>> find_classes(double least_share) {
    std::vector labels(images_.size(0), std::vector{0});
    if (!localizer_.classifies()) return labels;
    const Inputs inputs{images_, images_.new_zeros({images_.size(0)}, at::kLong)};
    const at::NoGradGuard no_gradients;
    const bool is_costly = localizer_.options_.extraction.needs_logits();
    prediction_ = is_costly ? Prediction{localizer_.model_->method->predict(inputs).logits} : extracted(inputs);
    const auto logits = on_host(prediction_.logits);
    shares_ = prediction_.presence.defined() ? on_host(prediction_.presence) : probabilities_of(logits);
    const auto ranked = top_five(logits);
    const auto largest = top_five(shares_);
    for (std::int64_t image = 0; image < std::ssize(labels); ++image) {
      labels[image] = {ranked[image].front()};
      for (const int label : largest[image]) {
        const bool is_present = shares_.accessor<double, 2>()[image][label] >= least_share;
        if (is_present && label != labels[image].front()) labels[image].push_back(label);
      }
    }
    return labels;
  }

  Localization localize(const std::vector<std::vector<int>>& labels) {
    const auto maps = on_host(raw_maps(labels));
    Localization found;
    std::vector<std::int64_t> rows;
    for (int image = 0; image < std::ssize(labels); ++image) {
      for (int place = 0; place < std::ssize(labels[image]); ++place) {
        found.images.push_back(image);
        found.labels.push_back(labels[image][place]);
        rows.push_back((image * maps.size(1)) + place);
      }
    }
    found.read_map =
        map_reader(maps.flatten(0, 1).index_select(0, at::tensor(rows)).unsqueeze(1), localizer_.options_.maps);
    if (!localizer_.classifies() || !prediction_.logits.defined()) return found;
    const auto logits = on_host(prediction_.logits);
    found.ranked_labels = top_five(logits);
    for (const auto& row : logits.to(at::kFloat).unbind()) {
      found.class_scores.emplace_back(row.const_data_ptr<float>(), row.const_data_ptr<float>() + row.numel());
    }
    const auto probabilities = probabilities_of(logits);
    for (std::size_t position = 0; position < rows.size(); ++position) {
      // One object takes nearly all the probability, so a second is judged by its share of the image.
      const bool is_another = shares_.defined() && rows[position] % maps.size(1) > 0;
      const auto& scores = is_another ? shares_ : probabilities;
      found.probabilities.push_back(scores.accessor<double, 2>()[found.images[position]][found.labels[position]]);
    }
    return found;
  }

 private:
  Prediction extracted(Inputs inputs) const {
    inputs.features = features_;
    return extract(localizer_.options_.extraction, localizer_.model_->config, *localizer_.model_->method, inputs);
  }

  /// A network that was trained on several labels an image judges each class alone.
  at::Tensor probabilities_of(const at::Tensor& logits) const {
    const bool is_fitted = find_method(localizer_.model_->config.wsol_method).is_fitted;
    return localizer_.provenance_.course.contains("labels") && !is_fitted ? logits.sigmoid() : logits.softmax(1);
  }

  at::Tensor on_host(const at::Tensor& values) const {
    return finite_on_host(values, localizer_.classes_ ? localizer_.classes_->file.origin : "the network");
  }

  /// N x K x h x w, for the most labels that an image has. One with fewer has maps of class 0 after its own.
  at::Tensor raw_maps(const std::vector<std::vector<int>>& labels) {
    const at::NoGradGuard no_gradients;
    std::size_t most = 1;
    for (const auto& of_image : labels) most = std::max(most, of_image.size());
    std::vector<at::Tensor> columns;
    for (std::size_t place = 0; place < most; ++place) {
      std::vector<std::int64_t> column(labels.size());
      for (std::size_t image = 0; image < labels.size() && localizer_.classifies(); ++image) {
        if (place < labels[image].size()) column[image] = labels[image][place];
      }
      const Inputs inputs{images_, upload(at::tensor(column), images_.device())};
      if (prediction_.maps_for) {
        columns.push_back(prediction_.maps_for(inputs.labels));
      } else {
        prediction_ = extracted(inputs);
        columns.push_back(prediction_.maps);
      }
    }
    const auto& refiner = localizer_.options_.refiner;
    return refiner ? refiner->refine(at::cat(columns, 1), images_) : at::cat(columns, 1);
  }

  const Localizer& localizer_;
  at::Tensor images_;
  at::Tensor features_;    ///< As in Inputs.
  Prediction prediction_;  ///< Of the latest pass.
  at::Tensor shares_;      ///< N x classes, once find_classes has run.
};

Localization Localizer::localize(std::span<const std::uint8_t> pixels, std::span<const std::int64_t> labels) const {
  Look look(*this, pixels);
  if (labels.empty()) return look.localize(look.find_classes(INFINITY));
  std::vector<std::vector<int>> each_alone;
  for (const auto label : labels) each_alone.push_back({static_cast<int>(label)});
  return look.localize(each_alone);
}

Localization Localizer::localize_classes(std::span<const std::uint8_t> pixels,
                                         const std::vector<std::vector<int>>& labels_of_image) const {
  return Look(*this, pixels).localize(labels_of_image);
}

Localization Localizer::localize_present(std::span<const std::uint8_t> pixels) const {
  constexpr double least_share = 0.2;
  Look look(*this, pixels);
  return look.localize(look.find_classes(least_share));
}

Loader::Plan whole_images(std::vector<ImageRange> batches) {
  return [batches = std::move(batches)](std::int64_t batch) {
    std::vector<View> views(batches[batch].count);
    for (std::int64_t i = 0; i < batches[batch].count; ++i) views[i].image = batches[batch].first + i;
    return views;
  };
}

void ModelMaps::begin(const Split& split, std::vector<ImageRange> batches) {
  split_ = split;
  loader_.emplace(
      split, std::ssize(batches), whole_images(batches),
      LoaderOptions{.resize_size = side(), .crop_size = side(), .threads = threads_, .cache = localizer_.cache()});
}

MapBatch ModelMaps::next() {
  const auto batch = loader_->next().value();
  std::vector<std::vector<int>> labels;
  labels.reserve(batch.views.size());
  for (const auto& view : batch.views)
    labels.emplace_back(split_->labels(view.image).begin(), split_->labels(view.image).end());
  try {
    auto found =
        localizer_.localize_classes(std::span(batch.pixels).first(labels.size() * side() * side() * 3), labels);
    if (!split_->has_several_classes()) found.class_scores.clear();
    return {std::move(found.read_map), std::move(found.ranked_labels), std::move(found.class_scores)};
  } catch (const Localizer::NotFinite&) {
    was_not_finite_ = true;
    throw;
  }
}

}  // namespace wsol
