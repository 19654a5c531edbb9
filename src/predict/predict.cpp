#include "wsol/predict/predict.hpp"

#include <algorithm>
#include <numeric>

#include "finder.hpp"
#include "image_files.hpp"
#include "wsol/core/digest.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/eval/seen_images.hpp"
#include "wsol/records/formats.hpp"
#include "wsol/train/training_data.hpp"

namespace wsol {
namespace prediction {
namespace {

/// The work on one batch, which makes no collective call.
struct Predictor {
  const PredictOptions& options;
  const ImageSet& images;
  const Finder& finder;
  const Heading& heading;
  const CocoIds& ids;
  const MapWriter& maps;
  const ImageFiles& files;
  std::uint64_t job_stamp;  ///< Of all that the batches have in common.

  /// Of a batch whose files are written.
  std::uint64_t stamp(std::int64_t batch, std::uint64_t of_images) const {
    Digest digest;
    for (const auto image : images.images_of(batch)) digest.add_all(ids.of_image(image).dump());
    return digest.add(job_stamp).add(of_images).add(files.stamp(batch)).value();
  }

  /// Writes the images' files, and returns the batch's record for UnfinishedWork.
  std::string operator()(const LoadedBatch& batch) const {
    std::vector<std::int64_t> labels;
    for (const auto image : images.images_of(batch.index)) {
      if (options.use_true_class) labels.push_back(images.split()->label(image));
    }
    const auto found = finder.find(batch, labels);
    std::vector<std::string> entries(batch.sizes.size());
    parallel_for(std::ssize(entries), options.data.worker_threads(), [&](std::int64_t place, int /*worker*/) {
      const auto image = batch.image(place);
      if (!batch.errors[place].empty()) {
        maps.leave_out(image);
        files.leave_out(image);
        entries[place] = entry_of_unreadable(images.name(image), batch.errors[place]);
        return;
      }
      const auto finding =
          find_objects(found, static_cast<int>(place), heading.threshold.value, options.instances == "all");
      maps.save(image, finding.maps.front());
      files.save(image, batch.sizes[place], finding);
      entries[place] =
          entries_of_finding(ids, image, images.name(image), batch.sizes[place], finding, !options.save_masks.empty());
    });
    return UnfinishedWork::record(stamp(batch.index, batch.stamp),
                                  std::accumulate(entries.begin(), entries.end(), std::string()));
  }
};

void check(const PredictOptions& options) {
  if (options.output.empty()) throw InputError("name the JSON file to write with --output");
  if (options.images.empty() == options.data.dataset_name.empty()) {
    throw InputError("name the images in one way: --images FOLDER, or --dataset NAME --split SPLIT");
  }
  if (!options.images.empty() && (options.use_true_class || options.given.contains("split"))) {
    throw InputError("--split and --use_true_class need --dataset, not --images");
  }
  // As from a variable that was not set, where the probe would give other boxes than were meant.
  if (options.checkpoint.empty() && options.given.contains("checkpoint")) {
    throw InputError("--checkpoint is empty; name a checkpoint or a run folder, or leave it out for the probe");
  }
  for (const char* flag : {"architecture", "pretrained_path", "eval_size"}) {
    if (options.checkpoint.empty() || !options.given.contains(flag)) continue;
    throw InputError("--{} is for the probe, and a --checkpoint has its own; give one of the two", flag);
  }
  if (names_map_stack(options.save_scoremaps)) {
    throw InputError(
        "predict saves maps as .npy files in a folder; wsol_dist evaluate saves a split's in one HDF5 file");
  }
}

void claim_outputs(const PredictOptions& options, const std::optional<Checkpoint>& checkpoint, Output& output) {
  if (checkpoint) output.add_input("--checkpoint", checkpoint->file.origin);
  output.add_input("--images", options.images);
  output.claim_file("--output", options.output, is_prediction_file);
  if (!options.save_scoremaps.empty()) output.claim_place("--save_scoremaps", options.save_scoremaps);
  ImageFiles::claim_folders(options, output);
}

MapSet maps_to_save(const PredictOptions& options, const ImageSet& images, const Heading& heading) {
  if (options.save_scoremaps.empty()) return {};
  if (images.split() != nullptr) return map_set_of(*images.split(), heading.source, heading.provenance);
  MapSet set{"images", heading.source, heading.provenance};
  for (std::int64_t image = 0; image < images.size(); ++image) set.maps.push_back({std::string(images.name(image))});
  return set;
}

Settings source_of(const PredictOptions& options, const Split* split) {
  Settings source{{"use_true_class", options.use_true_class ? "TRUE" : "FALSE"}, {"instances", options.instances}};
  if (split == nullptr) return overlay(source, {{"images", fs::absolute(options.images)}});
  return overlay(overlay(source, {{"dataset_name", split->dataset()}, {"split", split->name()}}),
                 split->origin().settings());
}

/// Those that no earlier job has done from the same inputs, or whose files have changed since. Collective.
std::vector<std::int64_t> batches_to_do(const Predictor& predictor, const UnfinishedWork& work,
                                        const Communicator& group) {
  const auto& images = predictor.images;
  std::string is_done(images.batch_count(), 0);
  group.on_root([&] {
    for (std::int64_t batch = 0; batch < images.batch_count(); ++batch) {
      const auto stamp = work.stamp_of(batch);
      is_done[batch] = static_cast<char>(stamp && stamp == predictor.stamp(batch, images.stamp(batch)));
    }
  });
  is_done = group.broadcast(is_done);
  std::vector<std::int64_t> batches;
  std::int64_t images_done = 0;
  for (std::int64_t batch = 0; batch < images.batch_count(); ++batch) {
    if (is_done[batch] == 0) {
      batches.push_back(batch);
    } else {
      images_done += std::min(batch_size, images.size() - (batch * batch_size));
    }
  }
  if (images_done > 0) log::info("Continuing: {} of the {} images are done", images_done, images.size());
  return batches;
}

void sum_up(const CocoCounts& counts, const fs::path& output) {
  if (counts.images == 0) {
    throw InputError("none of the {} images can be read; \"unreadable\" in {} says why", counts.unreadable, output);
  }
  if (counts.unreadable > 0) {
    log::warn("{} of {} images cannot be read; \"unreadable\" in {} lists them", counts.unreadable,
              counts.images + counts.unreadable, output);
  }
  log::info("Wrote {}: {} images, {} boxes", output, counts.images, counts.boxes);
}

}  // namespace
}  // namespace prediction

void predict(const PredictOptions& options, const Communicator& world) {
  using namespace prediction;
  check(options);
  std::optional<Checkpoint> checkpoint;
  if (!options.checkpoint.empty()) checkpoint = open_checkpoint("--checkpoint", options.checkpoint, world);
  Output output;
  world.on_root([&] { claim_outputs(options, checkpoint, output); });
  std::optional<ImageSet> images;
  if (!options.images.empty()) images.emplace(options.images, world);  // Before any weights are downloaded.
  if (checkpoint && options.use_true_class) confirm_training_data(*checkpoint, options.data, options.split, world);
  const auto finder = open_finder(options, std::move(checkpoint), world);
  if (!images) images.emplace(open_split(options.data, {options.split, finder->side()}, world));
  const auto* split = images->split();
  if (split != nullptr && split->has_several_classes() && (options.use_true_class || !options.save_scoremaps.empty())) {
    throw InputError(
        "images with several classes take neither --use_true_class nor --save_scoremaps here; wsol_dist evaluate "
        "--save_scoremaps saves a map for each of their classes");
  }

  auto heading = finder->heading(*images, world);
  heading.source = overlay(source_of(options, split), heading.source);
  const auto& threshold = heading.threshold;
  log::info("Threshold{} {}", threshold.value ? fmt::format(" {:.3g},", *threshold.value) : ":", threshold.origin);
  std::optional<CocoIds> ids;
  const bool has_splits_classes = split != nullptr && finder->has_classes_of(*split, heading);
  world.together([&] { ids.emplace(*images, has_splits_classes ? split->class_count() : 0); });

  auto map_set = maps_to_save(options, *images, heading);
  const ImageFiles files(options, *images, heading.class_names, finder->side());
  world.on_root([&] { check_map_place(options.save_scoremaps, map_set); });
  UnfinishedWork work(options.output, world);
  world.on_root([&] { files.lock_folders(output); });
  MapWriter maps(options.save_scoremaps, std::move(map_set), world);
  world.on_root([&] { files.begin(); });

  const auto group = world.with_timeout(options.timeout);
  const auto start_of_file = world.broadcast(coco_heading(heading, *ids));
  const auto job_stamp = checksum(start_of_file, finder->prepare(*images, work.folder(), group));
  const Predictor predictor{options, *images, *finder, heading, *ids, maps, files, job_stamp};
  images->share_out(
      "Predicting", batches_to_do(predictor, work, world), finder->side(), options.data.worker_threads(), predictor,
      [&](std::int64_t batch, const std::string& record) { work.save(batch, record); }, group);
  maps.finish();
  CocoCounts counts;
  world.on_root([&] { counts = write_coco(options.output, start_of_file, work, images->batch_count()); });
  work.discard();
  world.on_root([&] { sum_up(counts, options.output); });
}

}  // namespace wsol
