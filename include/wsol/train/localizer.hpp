#pragma once

#include <memory>
#include <optional>

#include "wsol/dist/device.hpp"
#include "wsol/eval/map_source.hpp"
#include "wsol/inference/extraction.hpp"
#include "wsol/metrics/normalize.hpp"
#include "wsol/shards/loader.hpp"
#include "wsol/train/checkpoint.hpp"

namespace wsol {

class Cache;
struct Model;
class Refiner;

struct LocalizerOptions {
  Device device;
  Extraction extraction;
  MapOptions maps{Normalization::minmax};
  std::shared_ptr<const Refiner> refiner;  ///< From RefineOptions::open, if the maps are to be refined.
  bool has_random_head = false;            ///< Then only the trunk counts, and nothing is classified.
  Cache* cache = nullptr;                  ///< For decoded images, and for a frozen trunk's features.
  std::optional<std::uint64_t> trunk;      ///< The network's trunk_digest, if that is known already.
};

/// What a network says of a batch. The maps are normalised when they are read, on the reader's thread.
struct Localization : MapBatch {
  std::vector<int> images;            ///< For each map, its image's place in the batch. They never fall.
  std::vector<int> labels;            ///< That each map is of.
  std::vector<double> probabilities;  ///< Of those labels. Empty if the network does not classify.
};

/// The one way from weights to score maps, in fp32: network, extractor, refinement and normalisation.
class Localizer {
 public:
  /// `weights` are the flags that name the model's weights, as in MapSource::description().
  Localizer(std::shared_ptr<const Model> model, LocalizerOptions options, const Settings& weights = {},
            Provenance provenance = {});
  Localizer(const Checkpoint& checkpoint, const LocalizerOptions& options);

  /// Of the network's input.
  int side() const;
  bool classifies() const;
  Cache* cache() const { return options_.cache; }
  const Settings& description() const { return description_; }
  const Provenance& provenance() const { return provenance_; }
  /// Throws an InputError unless the split's labels mean what the checkpoint's do.
  void check_classes(const Split& split) const;

  /// `pixels` are whole images of RGB bytes. Without `labels`, each map is of the likeliest class. Throws NotFinite.
  Localization localize(std::span<const std::uint8_t> pixels, std::span<const std::int64_t> labels) const;
  /// A map for each label of each image, in that order.
  Localization localize_classes(std::span<const std::uint8_t> pixels,
                                const std::vector<std::vector<int>>& labels_of_image) const;
  /// A map for each image's likeliest class, and then for each other that seems to be present.
  Localization localize_present(std::span<const std::uint8_t> pixels) const;

  /// The network gave a NaN or an infinity.
  class NotFinite : public InputError {
   public:
    using InputError::InputError;
  };

 private:
  class Look;

  std::shared_ptr<const Model> model_;
  LocalizerOptions options_;
  Settings description_;
  Provenance provenance_;
  std::optional<Checkpoint> classes_;  ///< Without its tensors.
};

/// A Localizer's maps of a split's true classes.
class ModelMaps : public MapSource {
 public:
  ModelMaps(Localizer localizer, int loader_threads) : localizer_(std::move(localizer)), threads_(loader_threads) {}

  void check(const Split& split, const Communicator& /*group*/) override { localizer_.check_classes(split); }
  void begin(const Split& split, std::vector<ImageRange> batches) override;
  MapBatch next() override;
  Settings description() const override { return localizer_.description(); }
  Provenance provenance() const override { return localizer_.provenance(); }

  int side() const { return localizer_.side(); }
  /// Whether a pass ended on this rank with Localizer::NotFinite, whose type does not cross ranks.
  bool was_not_finite() const { return was_not_finite_; }

 private:
  Localizer localizer_;
  int threads_;
  bool was_not_finite_ = false;
  std::optional<Split> split_;
  std::optional<Loader> loader_;
};

/// For a Loader: those images, neither cropped nor flipped.
Loader::Plan whole_images(std::vector<ImageRange> batches);

/// The network that a checkpoint describes.
ModelConfig model_config_of(const Checkpoint& checkpoint);

/// A pretrained network as it is. Refuses one whose maps need layers that the weights do not cover. Collective.
Localizer pretrained_localizer(ModelConfig config, const std::string& weights, const std::string& dataset,
                               LocalizerOptions options, const Communicator& group);

/// The source of a MapSource::description() that names a checkpoint, pretrained weights or --refine, for this process
/// alone.
std::unique_ptr<MapSource> reopen_model_source(const Settings& description, const std::string& dataset);

}  // namespace wsol
