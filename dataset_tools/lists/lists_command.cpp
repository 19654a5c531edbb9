#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "../commands.hpp"
#include "formats/formats.hpp"
#include "formats/masks.hpp"
#include "inventory.hpp"
#include "names.hpp"
#include "output.hpp"
#include "sources.hpp"
#include "unused.hpp"
#include "wsol/core/folder_lock.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/lists/benchmark.hpp"

namespace wsol::listing {
namespace {

void add_list_flags(ListOptions& options, Flags& flags) {
  flags.add("boxes", &options.boxes, "a COCO, VOC, CVAT, Label Studio or YOLO file, a table, or a folder of them");
  flags.add("masks", &options.masks, "a folder of masks that are named as their images are; it may be the images' own");
  flags.add("class_masks", &options.class_masks,
            "in place of --masks, a folder of PNG files whose values are classes, as VOC's SegmentationClass");
  flags.add("class_names", &options.class_names, "a file whose line i names the class with the value i in those")
      .default_text("PASCAL VOC's");
  flags.add("columns", &options.columns,
            "a table's columns, where their names are not known: image=NAME,x0=NAME,... and also y0, x1, y1, width, "
            "height, class and split; numbers from 1 serve for names");
  flags.add("ignore_files", &options.ignore_files, "files and folders that are not to be read; * stands for any text");
  flags.add("classes_from", &options.classes_from, "what names an image's class")
      .choices({"auto", "folders", "annotations", "file_names"});
  flags.add("several_classes", &options.several_classes, "for an image whose boxes differ in class")
      .choices({"keep", "leave_out", "largest"});
  flags.add("without_mask", &options.without_mask, "for an image that has no mask")
      .choices({"leave_out", "background"});
  flags.add("drawn_on", &options.drawn_on, "the picture that was annotated, of an image with an EXIF rotation")
      .choices({"upright", "stored"});
  flags.add("val_share", &options.shares.val, "of each class of train, if there is no val split")
      .range(0, 0.5)
      .default_text(fmt::format("as before, or {}", default_val_share));
  flags.add("test_share", &options.shares.test, "of each class of train, if there is no test split")
      .range(0, 0.5)
      .default_text(fmt::format("as before, or {}", default_test_share));
  flags.add("seed", &options.shares.seed, "of that division; another one divides the images anew")
      .range(0, 0x1p53 - 1)
      .default_text("as before, or 0");
  flags.add("overwrite", &options.overwrite, "replace the dataset's lists; images keep their split");
}

/// Those of the `files` that are images and no masks. Masks that --masks does not name become rows that give no truth.
std::vector<std::string> image_ids(std::vector<std::string> files, const fs::path& root,
                                   const std::optional<MaskFolder>& masks, Table& table, Omissions& omissions) {
  std::erase_if(files, std::not_fn(has_image_extension));
  const auto plain_masks = recognise_masks(files, false);
  std::erase_if(files, [&](const std::string& id) {
    if (masks && masks->holds(id)) return true;
    if (plain_masks.contains(id)) {
      omissions.add("masks that --masks does not name", id);
      table.rows.push_back(row_of_mask(table.sources.emplace_back(source_of(root / id, id, false))));
    } else if (id.find_first_of("\r\n") != std::string::npos || trim(id) != id) {
      throw InputError("{} cannot be listed; rename it without line breaks or leading spaces", root / id);
    }
    return plain_masks.contains(id);
  });
  return files;
}

/// A split that the dataset gives is never replaced by a drawn one, unless nothing in it has any truth.
void refuse_lost_splits(const Photos& photos, const Resolution& resolution, const HeldOut& held_out,
                        const Omissions& omissions) {
  if (photos.empty()) throw omissions.refusal("no image is left");
  for (const auto& [split, id] : resolution.given_splits) {
    const bool is_replaced = held_out.origins.contains(split) && !resolution.unlabelled_splits.contains(split);
    if (is_replaced || std::ranges::count(photos, split, &Photo::split) == 0) {
      throw omissions.refusal(
          fmt::format("no image of {} is left; {} has no box, mask or class, or is a copy. To do without that split, "
                      "leave it out with --ignore_files",
                      split, id));
    }
  }
}

void explain(const Resolution& resolution, const HeldOut& held_out, const fs::path& folder,
             const Omissions& omissions) {
  log::info("The classes come from {}.", resolution.classes_from);
  if (!resolution.splits_from.empty()) log::info("The splits come from {}.", fmt::join(resolution.splits_from, ", "));
  std::map<std::string, std::vector<std::string>> by_origin;
  for (const auto& [split, origin] : held_out.origins) by_origin[origin].push_back(split);
  for (const auto& [origin, splits] : by_origin) {
    log::info("Images for {} were held out from {}.", fmt::join(splits, " and "), origin);
  }
  if (held_out.kept > 0 && !by_origin.empty()) {
    log::info("{} images keep the split of the earlier lists. To divide them anew, delete {}.", held_out.kept, folder);
  }
  if (!omissions.empty()) log::info("Passed over:{}", omissions.format());
}

void make_lists(const DataOptions& data, const ListOptions& options) {
  const auto root = dataset_folder(data.data_root, data.dataset_name);
  if (!fs::is_directory(root)) throw InputError("there is no folder {}; check --data_root and --dataset", root);
  const auto folder = dataset_folder(data.metadata_root, root.filename());
  if (!options.overwrite) refuse_existing_lists(folder);
  const auto rule = override_rule(
      options.truth() == TruthKind::boxes || options.has_class_masks() ? MaskRule() : read_mask_rule(folder),
      make_mask_rule(data.mask_foreground, data.mask_ignore));
  std::optional<MaskFolder> masks;
  if (!options.masks.empty()) {
    masks.emplace(options, root, data.mask_root.empty() ? root : dataset_folder(data.mask_root, root.filename()));
  }

  Omissions omissions;
  Table table;
  OtherFiles others{root, find_files(root, options.ignore_files, omissions)};
  auto photos =
      read_photos(root, image_ids(others.files, root, masks, table, omissions), data.worker_threads(), omissions);
  std::erase_if(others.files, has_image_extension);
  read_webdataset(root, others.files, photos, table, omissions);
  if (photos.empty()) throw omissions.refusal(fmt::format("{} holds no images", root));
  others.named_splits = read_yolo_splits(root, others.files);
  for (const auto& name : dataset_file_names()) others.own_lists.insert(fs::absolute(folder / name).lexically_normal());
  read_folders(photos, others.named_splits);
  auto split_like_folders = find_split_like_folders(photos);
  const auto image_count = photos.size();
  ImageFinder finder(photos);
  read_sources(others, options, photos, finder, table, omissions);
  if (masks) masks->read(table, finder, data.worker_threads());

  const auto resolution = resolve(photos, table, finder, options, data.worker_threads(), omissions);
  split_like_folders.merge(find_split_like_folders(table));
  std::set<std::string> classes;
  for (const auto& photo : photos) classes.insert(plain_name(photo.class_name));
  std::erase_if(split_like_folders, [&](const std::string& name) { return classes.contains(plain_name(name)); });
  const History earlier(folder);
  auto history = earlier;
  const auto held_out = hold_out(photos, options.shares, options.truth() != TruthKind::none, history, omissions);
  refuse_lost_splits(photos, resolution, held_out, omissions);
  refuse_unused_splits(held_out, resolution, table, split_like_folders, finder, image_count);

  const FolderLock lock(folder);
  if (!options.overwrite) refuse_existing_lists(folder);
  if (History(folder) != earlier) throw InputError("another command has just changed {}; run this one again", folder);
  if (masks) masks->link();
  write_dataset(photos, resolution.mask_classes, options.truth(), rule, history, folder);
  explain(resolution, held_out, folder, omissions);
  summarise(photos, resolution.mask_classes, options.truth());
}

}  // namespace
}  // namespace wsol::listing

namespace wsol {

void lists_command(Invocation& call) {
  listing::ListOptions options;
  listing::add_list_flags(options, call.flags);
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
  if (const auto seed = options.shares.seed; seed && *seed != std::floor(*seed)) {
    throw InputError("--seed is '{}'; expected a whole number", *seed);
  }
  if (options.has_class_masks()) {
    if (!options.masks.empty() || options.several_classes != "keep" || options.classes_from != "auto") {
      throw InputError(
          "--class_masks give the classes, and go with none of --masks, --several_classes and --classes_from");
    }
    options.masks = options.class_masks;
  } else if (!options.class_names.empty()) {
    throw InputError("--class_names names the values of --class_masks, which is not given");
  }
  call.world.on_root([&] { listing::make_lists(call.data, options); });
}

}  // namespace wsol
