#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "../commands.hpp"
#include "boxes.hpp"
#include "classes.hpp"
#include "layout.hpp"
#include "masks.hpp"
#include "names.hpp"
#include "output.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/core/text.hpp"
#include "wsol/images/image.hpp"
#include "wsol/images/orientation.hpp"
#include "wsol/lists/benchmark.hpp"

namespace wsol {
namespace {

struct ListOptions {
  fs::path boxes;
  fs::path masks;
  std::string classes_from = "auto";
  std::string several_classes = "leave_out";
  std::string without_mask = "leave_out";
  Shares shares;
  bool overwrite = false;

  void add_flags(Flags& flags) {
    flags.add("boxes", &boxes, "a COCO, VOC, CVAT or YOLO file, or a folder of them");
    flags.add("masks", &masks, "a folder of masks that are named as their images are; it may be the images' own");
    flags.add("classes_from", &classes_from, "what names an image's class")
        .choices({"auto", "folders", "annotations", "file_names"});
    flags.add("several_classes", &several_classes, "for an image whose boxes differ in class")
        .choices({"leave_out", "largest"});
    flags.add("without_mask", &without_mask, "for an image that has no mask").choices({"leave_out", "background"});
    flags.add("val_share", &shares.val, "of each class of train, if there is no val split").range(0, 0.5);
    flags.add("test_share", &shares.test, "of each class of train, if there is no test split").range(0, 0.5);
    flags.add("seed", &shares.seed, "of that division").range(0);
    flags.add("overwrite", &overwrite, "replace the dataset's lists");
  }

  TruthKind truth() const {
    if (!masks.empty()) return TruthKind::masks;
    return boxes.empty() ? TruthKind::none : TruthKind::boxes;
  }
};

Photos find_photos(const fs::path& root, const std::optional<MaskFolder>& masks, Omissions& omissions) {
  auto files = find_files(root);
  std::erase_if(files, std::not_fn(has_image_extension));
  const auto plain_masks = recognise_masks(files, false);
  Photos photos;
  for (const auto& id : files) {
    if (masks && masks->holds(id)) continue;
    if (plain_masks.contains(id)) {
      omissions.add("masks that --masks does not name", id);
    } else if (id.find_first_of("\r\n") != std::string::npos || trim(id) != id) {
      throw InputError("{} cannot be listed; rename it without line breaks or leading spaces", root / id);
    } else {
      photos.push_back({.id = id});
    }
  }
  return photos;
}

void read_sizes(Photos& photos, const fs::path& root, int threads, Omissions& omissions) {
  std::vector<std::string> faults(photos.size());
  parallel_for(std::ssize(photos), threads, [&](std::int64_t place, int /*worker*/) {
    auto& photo = photos[place];
    try {
      check_file_size(root / photo.id, max_image_bytes);
      const auto bytes = read_file(root / photo.id);
      photo.size = read_image_size(bytes, (root / photo.id).native());
      photo.orientation = ignored_orientation(bytes);
    } catch (const InputError& error) {
      faults[place] = error.what();
    }
  });
  for (const auto& fault : faults) {
    if (!fault.empty()) omissions.add("images that cannot be read", fault);
  }
  std::erase_if(photos, [](const Photo& photo) { return photo.size.width == 0; });
}

ClassSource class_source(const ListOptions& options, const Photos& photos) {
  if (options.classes_from == "folders") return ClassSource::folders;
  if (options.classes_from == "annotations") return ClassSource::annotations;
  if (options.classes_from == "file_names") return ClassSource::file_names;
  return guess_class_source(photos);
}

const char* describe_source(ClassSource source) {
  if (source == ClassSource::folders) return "the folders";
  return source == ClassSource::annotations ? "the annotations" : "the file names";
}

void make_lists(const DataOptions& data, const ListOptions& options) {
  const auto root = dataset_folder(data.data_root, data.dataset_name);
  if (!fs::is_directory(root)) throw InputError("there is no folder {}; check --data_root and --dataset", root);
  const auto folder = dataset_folder(data.metadata_root, root.filename());
  if (!options.overwrite) refuse_existing_lists(folder);
  std::optional<MaskFolder> masks;
  if (!options.masks.empty()) {
    masks.emplace(options.masks, root, data.mask_root.empty() ? root : dataset_folder(data.mask_root, root.filename()));
  }
  Omissions omissions;
  const auto refuse = [&](const std::string& cause) {
    return InputError("no lists were written: {}{}", cause, omissions.format());
  };

  auto photos = find_photos(root, masks, omissions);
  read_sizes(photos, root, data.worker_threads(), omissions);
  if (photos.empty()) throw refuse(fmt::format("{} holds no images", root));
  read_folders(photos, omissions);
  if (!options.boxes.empty())
    attach_boxes(photos, read_annotations(options.boxes, root, omissions), options.boxes, omissions);
  if (masks) masks->attach(photos, omissions);
  const auto split_source = read_listed_splits(photos, root, options.boxes, omissions);
  if (options.truth() == TruthKind::boxes &&
      std::ranges::all_of(photos, [](const auto& photo) { return photo.boxes.empty(); })) {
    throw refuse("no box can be used");
  }
  std::map<std::string, std::string> first_of_given_split;
  for (const auto& photo : photos) first_of_given_split.emplace(photo.split, photo.id);
  first_of_given_split.erase("");

  const auto source = class_source(options, photos);
  assign_classes(photos, source, options.several_classes == "largest", omissions);
  for (auto& photo : photos) {
    photo.has_truth = masks ? !photo.masks.empty() || options.without_mask == "background" : !photo.boxes.empty();
  }
  auto division = divide(std::move(photos), options.truth() != TruthKind::none, omissions);
  if (division.empty()) throw refuse("no image is left");
  const auto held_out = hold_out(division, options.shares);
  for (const auto& [split, id] : first_of_given_split) {
    if (!division.contains(split))
      throw refuse(fmt::format("no image of {} is left; {} has no box, mask or class", split, id));
  }

  if (masks) masks->link();
  write_dataset(division, options.truth(), folder);
  log::info("The classes come from {}.", describe_source(source));
  if (!split_source.empty()) log::info("The splits come from {}.", split_source);
  if (!held_out.empty()) log::info("Images for {} were held out from train.", fmt::join(held_out, " and "));
  if (!omissions.empty()) log::info("Passed over:{}", omissions.format());
  summarise(division, options.truth());
}

}  // namespace

void lists_command(Invocation& call) {
  ListOptions options;
  options.add_flags(call.flags);
  if (!call.parse()) return;
  const auto& name = call.data.dataset_name;
  if (!is_contained(name) || name.find('/') != std::string::npos) {
    throw InputError("--dataset must name a folder under {}", call.data.data_root);
  }
  if (find_benchmark(name) != nullptr) {
    throw InputError("{} has official lists: run wsol_data fetch, or choose another name", name);
  }
  if (!call.split.empty()) {
    throw InputError("lists are made for all splits at once, so that their labels agree; leave out --split");
  }
  call.world.on_root([&] { make_lists(call.data, options); });
}

}  // namespace wsol
