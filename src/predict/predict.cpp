#include "wsol/predict/predict.hpp"

#include <algorithm>
#include <future>

#include "coco_writer.hpp"
#include "image_set.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/eval/overlay.hpp"
#include "wsol/eval/seen_images.hpp"
#include "wsol/train/training_data.hpp"

namespace wsol {
namespace prediction {
namespace {

/// Ranks take whole batches, so an image's batch, and with it its rounding, never depends on their number.
constexpr std::int64_t batch_size = 32;

struct LoadedBatch {
  std::int64_t first = 0;
  std::vector<std::uint8_t> pixels;
  std::vector<ImageSize> sizes;
  std::vector<std::string> errors;  ///< Empty for an image that was read. The others stay black.
};

struct Counts {
  std::int64_t boxes = 0;
  std::int64_t unreadable = 0;
};

/// The work on one batch, which makes no collective call.
class Predictor {
 public:
  Predictor(const PredictOptions& options, const ImageSet& images, const Localizer& localizer, const Heading& heading,
            const CocoIds& ids, const MapWriter& maps)
      : options_(options),
        images_(images),
        localizer_(localizer),
        heading_(heading),
        ids_(ids),
        maps_(maps),
        threads_(options.data.worker_threads()) {}

  /// Empty past the last image.
  LoadedBatch load(std::int64_t batch) const {
    const auto count = std::clamp<std::int64_t>(images_.size() - (batch * batch_size), 0, batch_size);
    LoadedBatch loaded{batch * batch_size, std::vector<std::uint8_t>(count * image_bytes()),
                       std::vector<ImageSize>(count), std::vector<std::string>(count)};
    parallel_for(count, threads_, [&](std::int64_t place, int /*worker*/) {
      try {
        const auto rgb = std::span(loaded.pixels).subspan(place * image_bytes(), image_bytes());
        loaded.sizes[place] = images_.read(loaded.first + place, localizer_.side(), rgb);
      } catch (const InputError& error) {
        loaded.errors[place] = error.what();
      }
    });
    return loaded;
  }

  Entries predict(const LoadedBatch& batch, Counts& counts) const {
    const auto count = std::ssize(batch.sizes);
    if (count == 0) return {};
    std::vector<std::int64_t> labels;
    for (std::int64_t place = 0; options_.use_true_class && place < count; ++place) {
      labels.push_back(images_.split()->label(batch.first + place));
    }
    const auto found = localizer_.localize(batch.pixels, labels);
    std::vector<Finding> findings(count);
    parallel_for(count, threads_, [&](std::int64_t place, int /*worker*/) {
      if (!batch.errors[place].empty()) return maps_.leave_out(batch.first + place);
      findings[place] = find_object(found, place, heading_.threshold.value);
      save_files(batch, place, findings[place]);
    });

    Entries entries;
    for (std::int64_t place = 0; place < count; ++place) {
      const auto image = batch.first + place;
      if (batch.errors[place].empty()) {
        add_finding(entries, ids_, image, images_.name(image), batch.sizes[place], findings[place]);
        if (findings[place].box) ++counts.boxes;
      } else {
        add_unreadable(entries, images_.name(image), batch.errors[place]);
        ++counts.unreadable;
      }
    }
    return entries;
  }

 private:
  std::size_t image_bytes() const { return std::size_t{3} * localizer_.side() * localizer_.side(); }

  void save_files(const LoadedBatch& batch, std::int64_t place, const Finding& finding) const {
    const auto name = images_.name(batch.first + place);
    maps_.save(batch.first + place, finding.map);
    if (options_.save_overlays.empty()) return;
    const auto picture =
        as_picture(std::span(batch.pixels).subspan(place * image_bytes(), image_bytes()), localizer_.side());
    write_file(options_.save_overlays / fmt::format("{}.png", name),
               overlay_file(picture, finding, heading_.class_names.at(finding.label)));
  }

  const PredictOptions& options_;
  const ImageSet& images_;
  const Localizer& localizer_;
  const Heading& heading_;
  const CocoIds& ids_;
  const MapWriter& maps_;
  int threads_;
};

void check(const PredictOptions& options) {
  if (options.checkpoint.empty()) throw InputError("name a checkpoint or a run folder with --checkpoint");
  if (options.output.empty()) throw InputError("name the JSON file to write with --output");
  if (options.images.empty() == options.data.dataset_name.empty()) {
    throw InputError("name the images in one way: --images FOLDER, or --dataset NAME --split SPLIT");
  }
  if (!options.images.empty() && (options.use_true_class || options.given.contains("split"))) {
    throw InputError("--split and --use_true_class need --dataset, not --images");
  }
  if (names_map_stack(options.save_scoremaps)) {
    throw InputError(
        "predict saves maps as .npy files in a folder; wsol_dist evaluate saves a split's in one HDF5 file");
  }
}

void claim_outputs(const PredictOptions& options, const Checkpoint& checkpoint, Output& output) {
  output.add_input("--checkpoint", checkpoint.file.origin);
  output.add_input("--images", options.images);
  output.claim_file("--output", options.output, is_prediction_file);
  if (!options.save_scoremaps.empty()) output.claim_place("--save_scoremaps", options.save_scoremaps);
  if (options.save_overlays.empty()) return;
  output.claim_folder("--save_overlays", options.save_overlays,
                      [](const fs::path& folder) { return fs::exists(folder / overlay_mark); });
}

MapSet maps_to_save(const PredictOptions& options, const ImageSet& images, const Heading& heading) {
  if (options.save_scoremaps.empty()) return {};
  if (images.split() != nullptr) return map_set_of(*images.split(), heading.source, heading.provenance);
  MapSet set{"images", heading.source, heading.provenance};
  for (std::int64_t image = 0; image < images.size(); ++image) set.maps.push_back({std::string(images.name(image))});
  return set;
}

/// Whether the categories that are predicted are the split's classes.
bool predicts_classes_of(const Split* split, const Checkpoint& checkpoint, const Heading& heading) {
  if (split == nullptr || std::ssize(heading.class_names) != split->class_count()) return false;
  return heading.class_names == split->class_names() ||
         (split->class_names().empty() && checkpoint.provenance.flag("dataset_name") == split->dataset());
}

/// By label. Numbers stand in for names that are not known.
std::vector<std::string> class_names_for(const PredictOptions& options, const Checkpoint& checkpoint,
                                         const Localizer& localizer, const Split* split) {
  if (!localizer.classifies() && !options.use_true_class) return {"object"};
  auto names = checkpoint.class_names;
  auto count = checkpoint.class_count;
  if (options.use_true_class) {
    localizer.check_classes(*split);
    if (names.empty() || !localizer.classifies()) names = split->class_names();
    count = split->class_count();
  }
  if (names.empty()) log::warn("the classes have no names, so their labels stand for them");
  while (std::ssize(names) < count) names.push_back(fmt::to_string(names.size()));
  return names;
}

Settings source_of(const PredictOptions& options, const Localizer& localizer, const Split* split) {
  const auto model = overlay({{"use_true_class", options.use_true_class ? "TRUE" : "FALSE"}}, localizer.description());
  if (split == nullptr) return overlay(model, {{"images", fs::absolute(options.images)}});
  return overlay(overlay(model, {{"dataset_name", split->dataset()}, {"split", split->name()}}),
                 split->origin().settings());
}

/// In each round every rank takes one batch, while it loads its next, and the root appends them in order.
Counts predict_all(const Predictor& predictor, std::int64_t image_count, std::optional<CocoWriter>& writer,
                   const Communicator& group) {
  const auto load = [&](std::int64_t round) {
    return std::async(std::launch::async, &Predictor::load, &predictor, (round * group.size()) + group.rank());
  };
  const auto images_in_round = batch_size * group.size();
  Progress progress("Predicting", image_count);
  Counts own;
  auto next = load(0);
  for (std::int64_t round = 0; round * images_in_round < image_count; ++round) {
    Entries entries;
    group.together([&] {
      const auto batch = next.get();
      next = load(round + 1);
      entries = predictor.predict(batch, own);
    });
    for (const auto section : {images, annotations, unreadable}) {
      const auto of_ranks = group.all_gather(entries[section]);
      group.on_root([&] {
        for (const auto& text : of_ranks) writer->append(section, text);
      });
    }
    progress.advance(std::min(images_in_round, image_count - (round * images_in_round)));
  }
  std::array totals{own.boxes, own.unreadable};
  group.all_reduce(totals);
  return {totals[0], totals[1]};
}

}  // namespace
}  // namespace prediction

void PredictOptions::add_flags(Flags& flags) {
  flags.section("Prediction");
  flags.add("checkpoint", &checkpoint, "a checkpoint, or a run folder for the one that it tests");
  flags.add("images", &images, "a folder of images, searched with its subfolders");
  flags.add("threshold", &threshold, "of the score map").range(0, 1).default_text("the best on val");
  flags.add("output", &output, "the COCO JSON file to write");
  flags.add("save_scoremaps", &save_scoremaps, "a folder for each image's map, as NAME.npy");
  flags.add("save_overlays", &save_overlays, "a folder for each image with its box and map, as NAME.png");
  flags.add("device", &device, "where the model runs").choices({"auto", "cpu", "cuda"});
  flags.add("timeout", &timeout, "end the job if a rank is silent for this many seconds; 0 never").range(0, 1e7);
  flags.section("A split in place of --images");
  data.add_flags(flags);
  flags.add("split", &split, "the images").choices({"train", "val", "test"});
  flags.add("use_true_class", &use_true_class, "locate each image's own class, not the likeliest");
}

void predict(const PredictOptions& options, const Communicator& world) {
  using namespace prediction;
  check(options);
  auto checkpoint = open_checkpoint("--checkpoint", options.checkpoint, world);
  Output output;
  world.on_root([&] { claim_outputs(options, checkpoint, output); });
  if (options.use_true_class) confirm_training_data(checkpoint, options.data, options.split, world);
  const auto device = choose_device(options.device, world);
  std::optional<Localizer> localizer;
  world.together(
      [&] { localizer.emplace(checkpoint, LocalizerOptions{device, extraction_from(checkpoint.settings)}); });
  const auto images = options.images.empty()
                          ? ImageSet(open_split(options.data, {options.split, localizer->side()}, world))
                          : ImageSet(options.images, world);
  if (images.split() != nullptr && images.split()->has_several_classes() &&
      (options.use_true_class || !options.save_scoremaps.empty())) {
    throw InputError(
        "images with several classes take neither --use_true_class nor --save_scoremaps here; wsol_dist evaluate "
        "--save_scoremaps saves a map for each of their classes");
  }
  Heading heading{.source = source_of(options, *localizer, images.split()),
                  .provenance = localizer->provenance(),
                  .threshold = choose_threshold(options, checkpoint, *localizer, world),
                  .class_names = class_names_for(options, checkpoint, *localizer, images.split())};
  heading.provenance.is_of_true_class =
      options.use_true_class || (images.split() != nullptr && !localizer->classifies());
  if (!heading.threshold.is_given) heading.provenance.thresholds_chosen_on = heading.provenance.chosen_on;
  if (const auto& stage = heading.provenance.stage; stage && !stage->is_final()) {
    log::info("The checkpoint is of an unfinished run, at {}", stage->name());
  }
  log::info("Threshold {:.3g}, {}", heading.threshold.value, heading.threshold.origin);

  std::optional<CocoIds> ids;
  const auto known_classes =
      predicts_classes_of(images.split(), checkpoint, heading) ? images.split()->class_count() : 0;
  world.together([&] { ids.emplace(images, known_classes); });
  auto map_set = maps_to_save(options, images, heading);
  std::optional<CocoWriter> writer;
  world.on_root([&] {
    check_map_place(options.save_scoremaps, map_set);
    if (!options.save_overlays.empty()) output.lock(options.save_overlays);
    writer.emplace(options.output);
  });
  MapWriter maps(options.save_scoremaps, std::move(map_set), world);
  world.on_root([&] {
    if (options.save_overlays.empty()) return;
    write_file(options.save_overlays / overlay_mark, "wsol_dist predict wrote this folder, and may write it again.\n");
  });
  const auto counts = predict_all({options, images, *localizer, heading, *ids, maps}, images.size(), writer,
                                  world.with_timeout(options.timeout));
  maps.finish();
  world.on_root([&] { writer->finish(heading, *ids); });
  if (counts.unreadable == images.size()) {
    throw InputError("none of the {} images can be read; \"unreadable\" in {} says why", images.size(), options.output);
  }
  if (counts.unreadable > 0) {
    log::warn("{} of {} images cannot be read; \"unreadable\" in {} lists them", counts.unreadable, images.size(),
              options.output);
  }
  log::info("Wrote {}: {} images, {} boxes", options.output, images.size() - counts.unreadable, counts.boxes);
}

}  // namespace wsol
