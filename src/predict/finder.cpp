#include "finder.hpp"

#include "wsol/core/digest.hpp"
#include "wsol/core/log.hpp"
#include "wsol/train/folder_probe.hpp"
#include "wsol/train/verdicts.hpp"

namespace wsol::prediction {
namespace {

/// Numbers stand in for names that are not known.
std::vector<std::string> with_all_names(std::vector<std::string> names, std::int64_t count) {
  if (names.empty()) log::warn("the classes have no names, so their labels stand for them");
  while (std::ssize(names) < count) names.push_back(fmt::to_string(names.size()));
  return names;
}

/// The classes of maps that are the same for any.
std::vector<std::string> classes_without_classifier(const PredictOptions& options, const Split* split) {
  return options.use_true_class ? with_all_names(split->class_names(), split->class_count())
                                : std::vector<std::string>{"object"};
}

class CheckpointFinder : public Finder {
 public:
  CheckpointFinder(const PredictOptions& options, Checkpoint checkpoint, const LocalizerOptions& localizing)
      : options_(options), checkpoint_(std::move(checkpoint)), localizer_(checkpoint_, localizing) {}

  int side() const override { return localizer_.side(); }

  Heading heading(const ImageSet& images, const Communicator& group) const override {
    Heading heading{localizer_.description(), localizer_.provenance(),
                    choose_threshold(options_, checkpoint_, localizer_, group), class_names(images.split())};
    auto& provenance = heading.provenance;
    provenance.is_of_true_class = options_.use_true_class || (images.split() != nullptr && !localizer_.classifies());
    if (heading.threshold.kind == "val") provenance.thresholds_chosen_on = provenance.chosen_on;
    if (provenance.stage && !provenance.stage->is_final()) {
      log::info("The checkpoint is of an unfinished run, at {}", provenance.stage->name());
    }
    for (const auto& verdict : verdicts_on_training(checkpoint_)) log::warn("{}", verdict);
    return heading;
  }

  bool has_classes_of(const Split& split, const Heading& heading) const override {
    if (std::ssize(heading.class_names) != split.class_count()) return false;
    return heading.class_names == split.class_names() ||
           (split.class_names().empty() && checkpoint_.provenance.flag("dataset_name") == split.dataset());
  }

  Localization find(const LoadedBatch& batch, std::span<const std::int64_t> labels) const override {
    const bool finds_every_class = labels.empty() && options_.instances == "all";
    return finds_every_class ? localizer_.localize_present(batch.pixels) : localizer_.localize(batch.pixels, labels);
  }

 private:
  std::vector<std::string> class_names(const Split* split) const {
    if (!localizer_.classifies()) return classes_without_classifier(options_, split);
    if (!options_.use_true_class) return with_all_names(checkpoint_.class_names, checkpoint_.class_count);
    localizer_.check_classes(*split);
    return with_all_names(checkpoint_.class_names.empty() ? split->class_names() : checkpoint_.class_names,
                          split->class_count());
  }

  const PredictOptions& options_;
  Checkpoint checkpoint_;
  Localizer localizer_;
};

class ProbeFinder : public Finder {
 public:
  ProbeFinder(const PredictOptions& options, const LocalizerOptions& localizing, const Communicator& group)
      : options_(options), probe_(options.architecture, options.pretrained_path, localizing, group) {}

  int side() const override { return probe_.side(); }

  Heading heading(const ImageSet& images, const Communicator& /*group*/) const override {
    Heading heading{probe_.description(), probe_.provenance(), threshold_without_val(options_, /*are_calibrated=*/true),
                    classes_without_classifier(options_, images.split())};
    heading.provenance.is_of_true_class = images.split() != nullptr;
    return heading;
  }

  bool has_classes_of(const Split& /*split*/, const Heading& /*heading*/) const override {
    return options_.use_true_class;
  }

  std::uint64_t prepare(const ImageSet& images, const fs::path& folder, const Communicator& group) override {
    // Their quarter of a million patches settle a few hundred weights, and what is kept of them takes 400 MB.
    constexpr std::int64_t most_batches = 32;
    folder_ = folder;
    const auto count = std::min(most_batches, images.batch_count());
    std::vector<std::int64_t> spread(count);
    for (std::int64_t place = 0; place < count; ++place) spread[place] = place * images.batch_count() / count;
    log::info("Fitting the probe on {} to {} of the {} images", options_.architecture,
              std::min(count * batch_size, images.size()), images.size());
    const auto gather = [&](const LoadedBatch& batch) {
      std::vector<std::int64_t> readable;
      for (std::int64_t place = 0; place < std::ssize(batch.errors); ++place) {
        if (batch.errors[place].empty()) readable.push_back(place);
      }
      probe_.gather(batch.pixels, readable, kept_file(batch));
      return hexadecimal(batch.stamp);
    };
    std::string stamps;
    images.share_out(
        "Fitting", spread, side(), options_.data.worker_threads(), gather,
        [&](std::int64_t /*batch*/, const std::string& stamp) { stamps += stamp; }, group);
    probe_.solve(group);
    return checksum(group.broadcast(stamps));
  }

  Localization find(const LoadedBatch& batch, std::span<const std::int64_t> labels) const override {
    auto found = probe_.localize(batch.pixels, kept_file(batch));
    std::ranges::copy(labels, found.labels.begin());
    return found;
  }

 private:
  fs::path kept_file(const LoadedBatch& batch) const {
    const auto content =
        Digest().add_all(batch.pixels).add_all(options_.architecture).add(*probe_.provenance().weights);
    return folder_ / fmt::format("keys_{}", hexadecimal(content.value()));
  }

  const PredictOptions& options_;
  FolderProbe probe_;
  fs::path folder_;
};

}  // namespace

std::unique_ptr<Finder> open_finder(const PredictOptions& options, std::optional<Checkpoint> checkpoint,
                                    const Communicator& group) {
  LocalizerOptions localizing{choose_device(options.device, group), {.eval_size = options.eval_size}};
  localizing.refiner = options.refinement.open(localizing.device, group);
  if (!checkpoint) return std::make_unique<ProbeFinder>(options, localizing, group);
  std::unique_ptr<Finder> finder;
  group.together([&] {
    localizing.extraction = extraction_from(checkpoint->settings);
    finder = std::make_unique<CheckpointFinder>(options, *std::move(checkpoint), localizing);
  });
  return finder;
}

}  // namespace wsol::prediction
