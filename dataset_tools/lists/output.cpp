#include "output.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "replace_files.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/lists/listed_split.hpp"

namespace wsol::listing {
namespace {

constexpr const char* coco_images_name = "coco_image_ids.txt";
constexpr const char* coco_categories_name = "coco_category_ids.txt";

using SplitPhotos = std::vector<const Photo*>;

std::set<std::string> classes_of(const Photo& photo) {
  return photo.classes.empty() ? std::set{photo.class_name} : photo.classes;
}

/// A dataset's classes.
struct Labelling {
  std::vector<std::string> names;  ///< By label: as in the class masks, or else sorted.
  std::map<std::string, int> labels;
  bool has_class_masks;
  bool has_several = false;

  Labelling(const Photos& photos, const std::vector<std::string>& mask_classes)
      : names(mask_classes), has_class_masks(!mask_classes.empty()) {
    std::set<std::string> found;
    for (const auto& photo : photos) {
      found.merge(classes_of(photo));
      has_several = has_several || !photo.classes.empty();
    }
    if (names.empty()) names.assign(found.begin(), found.end());
    for (const auto& name : names) labels.emplace(name, static_cast<int>(labels.size()));
  }

  int label_of(const Photo& photo, const LabelledBox& box) const {
    return labels.at(photo.classes.empty() ? photo.class_name : box.category);
  }
};

void add_boxes(const Photo& photo, const Labelling& labelling, SplitLists& lists) {
  for (const auto& labelled : photo.boxes) {
    auto& box = lists.boxes.emplace_back(labelled.box);
    if (!labelling.has_several) continue;
    lists.box_labels.push_back(labelling.label_of(photo, labelled));
    // As the scripts for VOC do. The benchmark takes corners as they are written.
    if (labelled.region->counts_from_one) box = {std::max(box.x0 - 1, 0), std::max(box.y0 - 1, 0), box.x1, box.y1};
  }
}

SplitLists lists_of(const SplitPhotos& photos, const Labelling& labelling, TruthKind truth) {
  SplitLists lists{.truth_kind = truth};
  // Train may have predicted boxes. Its masks are never read, and packing them would take time and room.
  const bool is_train = photos.front()->split == "train";
  const auto has_boxes = [](const Photo* photo) { return !photo->boxes.empty(); };
  if (is_train && (truth == TruthKind::masks || !std::ranges::all_of(photos, has_boxes)))
    lists.truth_kind = TruthKind::none;
  for (const auto* photo : photos) {
    std::set<int> labels;
    for (const auto& name : classes_of(*photo)) labels.insert(labelling.labels.at(name));
    lists.ids.push_back(photo->id);
    lists.labels.push_back(*labels.begin());
    lists.sizes.push_back(photo->size);
    if (labelling.has_several) {
      lists.all_labels.insert(lists.all_labels.end(), labels.begin(), labels.end());
      lists.label_ends.push_back(lists.all_labels.size());
    }
    if (labelling.has_class_masks && !is_train) lists.class_masks.push_back(photo->masks.front());
    if (lists.truth_kind == TruthKind::boxes) {
      add_boxes(*photo, labelling, lists);
    } else if (lists.truth_kind == TruthKind::masks) {
      lists.mask_paths.push_back(photo->ignore_mask);
      for (const auto& path : photo->masks) lists.mask_paths.push_back(path);
    }
    if (lists.truth_kind != TruthKind::none) lists.truth_ends.push_back(lists.boxes.size() + lists.mask_paths.size());
  }
  return lists;
}

/// Writes nothing unless the keys and the ids match one to one, which they need not where several files number anew.
void write_ids(const std::set<std::pair<std::string, std::string>>& pairs, const fs::path& path) {
  std::set<std::string> keys;
  std::set<std::string> ids;
  std::string text;
  for (const auto& [key, id] : pairs) {
    if (!keys.insert(key).second || !ids.insert(id).second) return;
    text += delimited_line({key, id});
  }
  if (!text.empty()) write_file(path, text);
}

/// With these, `wsol_dist predict` numbers images and categories as the user's COCO file does.
void write_coco_ids(const SplitPhotos& of_split, const Photos& all, const Labelling& labelling,
                    const fs::path& folder) {
  std::set<std::pair<std::string, std::string>> images;
  std::set<const Source*> files;
  for (const auto* photo : of_split) {
    if (photo->annotation == nullptr || photo->annotation->coco_id.empty()) continue;
    images.emplace(photo->id, photo->annotation->coco_id);
    files.insert(photo->annotation->source);
  }
  // The split's own files come first. Others give the classes that those have no image of.
  std::map<std::string, std::set<std::string>> own_ids;
  std::map<std::string, std::set<std::string>> other_ids;
  for (const auto& photo : all) {
    if (files.empty() || photo.annotation == nullptr || photo.annotation->coco_id.empty()) continue;
    auto& ids = files.contains(photo.annotation->source) ? own_ids : other_ids;
    for (const auto& box : photo.boxes)
      ids[std::to_string(labelling.label_of(photo, box))].insert(box.region->category_id);
  }
  std::set<std::pair<std::string, std::string>> categories;
  std::set<std::string> taken;
  for (const auto* ids : {&own_ids, &other_ids}) {
    for (const auto& [label, of_label] : *ids) {
      const bool is_free = ids == &own_ids || (!own_ids.contains(label) && !taken.contains(*of_label.begin()));
      if (of_label.size() > 1 || !is_free) continue;
      categories.emplace(label, *of_label.begin());
      taken.insert(*of_label.begin());
    }
  }
  write_ids(images, folder / coco_images_name);
  write_ids(categories, folder / coco_categories_name);
}

void warn_of_shifted_labels(const fs::path& path, const std::vector<std::string>& names) {
  if (!fs::exists(path)) return;
  const auto earlier = split_words(read_file(path), "\r\n");
  const auto [before, now] = std::ranges::mismatch(earlier, names);
  if (before == earlier.end() || now == names.end()) return;
  log::warn("label {} was {} and is now {}; checkpoints of the earlier lists will be refused", now - names.begin(),
            *before, *now);
}

}  // namespace

std::vector<fs::path> dataset_file_names() {
  std::vector<fs::path> names{class_names_file, mask_rule_file, History::images_file, History::shares_file};
  for (const fs::path split : split_names) {
    for (const char* name : {coco_images_name, coco_categories_name, class_masks_file}) names.push_back(split / name);
    for (const char* name : list_file_names) names.push_back(split / name);
  }
  return names;
}

void refuse_existing_lists(const fs::path& folder) {
  for (const auto& name : dataset_file_names()) {
    if (fs::exists(folder / name)) {
      throw InputError("{} already holds lists, such as {}; --overwrite replaces them", folder, folder / name);
    }
  }
}

void write_dataset(const Photos& photos, const std::vector<std::string>& mask_classes, TruthKind truth,
                   const MaskRule& rule, const History& history, const fs::path& folder) {
  const Labelling labelling(photos, mask_classes);
  const auto& names = labelling.names;
  std::map<std::string, SplitPhotos> splits;
  for (const auto& photo : photos) splits[photo.split].push_back(&photo);
  warn_of_shifted_labels(folder / class_names_file, names);
  std::vector<std::string> lines;
  replace_files(folder, dataset_file_names(), [&](const fs::path& aside) {
    write_file(aside / class_names_file, fmt::format("{}\n", fmt::join(names, "\n")));
    write_mask_rule(rule, aside);
    history.write(aside);
    for (auto& [split, members] : splits) {
      std::ranges::stable_sort(members, {},
                               [](const Photo* photo) { return std::tie(photo->class_name, photo->place); });
      const auto lists = lists_of(members, labelling, truth);
      write_lists(lists, aside / split);
      write_coco_ids(members, photos, labelling, aside / split);
      const bool has_masks = lists.truth_kind == TruthKind::masks;
      lines.push_back(fmt::format("{}: {} images, {} {}", folder / split, lists.size(),
                                  has_masks ? lists.mask_paths.size() - lists.size() : std::ssize(lists.boxes),
                                  truth == TruthKind::masks ? "masks" : "boxes"));
      if (lists.has_class_masks() && !has_masks) lines.back() += ", and class masks";
      if (labelling.has_several) lines.back() += fmt::format("; {} pairs of image and class", lists.all_labels.size());
    }
  });
  log::info("{}", fmt::join(lines, "\n"));
}

void summarise(const Photos& photos, const std::vector<std::string>& mask_classes, TruthKind truth) {
  constexpr std::size_t most_rows = 30;
  const auto names = Labelling(photos, mask_classes).names;
  std::map<std::pair<std::string, std::string>, std::int64_t> images_in;
  for (const auto& photo : photos) {
    for (const auto& name : classes_of(photo)) ++images_in[{photo.split, name}];
  }
  std::vector<std::vector<std::string>> rows{{"label", "class", "train", "val", "test"}};
  for (std::size_t label = 0; label < std::min(names.size(), most_rows); ++label) {
    rows.push_back({std::to_string(label), names[label]});
    for (const char* split : split_names) rows.back().push_back(std::to_string(images_in[{split, names[label]}]));
  }
  log::info("{}", format_table(rows));
  if (names.size() > most_rows)
    log::info("and {} more classes, which {} names", names.size() - most_rows, class_names_file);

  if (names.size() == 1) {
    log::warn("there is only one class, {}. A classifier learns nothing from one class, so its maps will mean nothing",
              names[0]);
  }
  if (truth == TruthKind::none)
    log::warn(
        "with no boxes or masks, training measures only classification. For localization, pass --boxes or --masks, now "
        "or later with --overwrite");
  for (const char* split : split_names) {
    auto missing = names;
    std::erase_if(missing, [&](const std::string& name) { return images_in[{split, name}] > 0; });
    const auto count = missing.size();
    missing.resize(std::min<std::size_t>(count, 5));
    if (count == names.size()) {
      const bool can_be_drawn = std::string_view(split) != "train";
      log::warn("there is no {} split{}", split,
                can_be_drawn ? fmt::format("; --{}_share holds one out of the images that have truth", split) : "");
    } else if (count > 0) {
      log::warn("{} has no image of {} of the {} classes: {}{}", split, count, names.size(), fmt::join(missing, ", "),
                count > missing.size() ? ", ..." : "");
    }
  }
}

}  // namespace wsol::listing
