#include "wsol/predict/predict.hpp"

#include <algorithm>
#include <future>

#include "coco_writer.hpp"
#include "eval/npy.hpp"
#include "image_set.hpp"
#include "outputs.hpp"
#include "wsol/core/flags.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/train/run_folder.hpp"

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
  Predictor(const PredictOptions& options, const ImageSet& images, const Network& network, const Heading& heading)
      : options_(options),
        images_(images),
        network_(network),
        heading_(heading),
        threads_(options.data.worker_threads()) {}

  /// Empty past the last image.
  LoadedBatch load(std::int64_t batch) const {
    const auto count = std::clamp<std::int64_t>(images_.size() - (batch * batch_size), 0, batch_size);
    LoadedBatch loaded{batch * batch_size, std::vector<std::uint8_t>(count * image_bytes()),
                       std::vector<ImageSize>(count), std::vector<std::string>(count)};
    parallel_for(count, threads_, [&](std::int64_t place, int /*worker*/) {
      try {
        const auto rgb = std::span(loaded.pixels).subspan(place * image_bytes(), image_bytes());
        loaded.sizes[place] = images_.read(loaded.first + place, network_.side(), rgb);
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
    const auto readings = network_.read(batch.pixels, labels);
    std::vector<Finding> findings(count);
    parallel_for(count, threads_, [&](std::int64_t place, int /*worker*/) {
      if (!batch.errors[place].empty()) return;
      findings[place] = find_object(readings[place], heading_.threshold.value);
      save_files(batch, place, findings[place]);
    });

    Entries entries;
    for (std::int64_t place = 0; place < count; ++place) {
      const auto image = batch.first + place;
      if (batch.errors[place].empty()) {
        add_finding(entries, image, images_.name(image), batch.sizes[place], findings[place]);
        if (findings[place].box) ++counts.boxes;
      } else {
        add_unreadable(entries, images_.name(image), batch.errors[place]);
        ++counts.unreadable;
      }
    }
    return entries;
  }

 private:
  std::size_t image_bytes() const { return std::size_t{3} * network_.side() * network_.side(); }

  void save_files(const LoadedBatch& batch, std::int64_t place, const Finding& finding) const {
    const auto name = images_.name(batch.first + place);
    if (!options_.save_scoremaps.empty()) write_npy(options_.save_scoremaps / fmt::format("{}.npy", name), finding.map);
    if (options_.save_overlays.empty()) return;
    const auto picture =
        as_picture(std::span(batch.pixels).subspan(place * image_bytes(), image_bytes()), network_.side());
    write_file(options_.save_overlays / fmt::format("{}.png", name),
               overlay_file(picture, finding, heading_.class_names.at(finding.label)));
  }

  const PredictOptions& options_;
  const ImageSet& images_;
  const Network& network_;
  const Heading& heading_;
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
}

/// By label. Numbers stand in for names that are not known.
std::vector<std::string> class_names_for(const PredictOptions& options, const Checkpoint& checkpoint,
                                         const Network& network, const Split* split) {
  if (!network.classifies() && !options.use_true_class) return {"object"};
  auto names = checkpoint.class_names;
  auto count = checkpoint.class_count;
  if (options.use_true_class) {
    const auto difference = class_difference(checkpoint, split->dataset(), split->class_count(), split->class_names());
    if (difference && network.classifies())
      throw InputError("--use_true_class needs the classes of training: {}", *difference);
    if (names.empty() || !network.classifies()) names = split->class_names();
    count = split->class_count();
  }
  if (names.empty()) log::warn("the classes have no names, so their labels stand for them");
  while (std::ssize(names) < count) names.push_back(fmt::to_string(names.size()));
  return names;
}

Settings source_of(const PredictOptions& options, const Checkpoint& checkpoint, const Split* split) {
  const Settings model{{"checkpoint", fs::absolute(checkpoint.file.origin)},
                       {"checkpoint_checksum", fmt::format("{:016x}", weights_fingerprint(checkpoint.file))},
                       {"use_true_class", options.use_true_class ? "TRUE" : "FALSE"}};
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
  fs::path file;
  world.on_root([&] {
    file = checkpoint_of(options.checkpoint);
    if (fs::is_directory(file))
      throw InputError("--checkpoint {} is not a run folder with a checkpoint; of a sweep, name a folder in winners/",
                       file);
    check_outputs(options, file);
  });
  const auto checkpoint = as_checkpoint(read_safetensors(file, world));
  const auto device = choose_device(options.device, world);
  std::optional<Network> network;
  world.together([&] { network.emplace(checkpoint, device); });
  const auto images = options.images.empty()
                          ? ImageSet(open_split(options.data, {options.split, network->side()}, world))
                          : ImageSet(options.images, world);
  const Heading heading{.source = source_of(options, checkpoint, images.split()),
                        .threshold = choose_threshold(options, checkpoint, device, world),
                        .class_names = class_names_for(options, checkpoint, *network, images.split())};
  log::info("Threshold {:.3g}, {}", heading.threshold.value, heading.threshold.origin);

  std::optional<CocoWriter> writer;
  world.on_root([&] {
    writer.emplace(options.output);
    make_output_folders(options);
  });
  const auto counts =
      predict_all({options, images, *network, heading}, images.size(), writer, world.with_timeout(options.timeout));
  world.on_root([&] { writer->finish(heading); });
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
