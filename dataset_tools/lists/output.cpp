#include "output.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/lists/listed_split.hpp"

namespace wsol {
namespace {

/// Sorted.
std::vector<std::string> class_names_of(const Division& division) {
  std::set<std::string> names;
  for (const auto& [split, classes] : division) {
    for (const auto& [name, photos] : classes) names.insert(name);
  }
  return {names.begin(), names.end()};
}

SplitLists lists_of(const std::map<std::string, Photos>& classes, const std::vector<std::string>& names,
                    TruthKind truth) {
  SplitLists lists{.truth_kind = truth};
  for (const auto& [name, photos] : classes) {
    if (!std::ranges::all_of(photos, &Photo::has_truth)) lists.truth_kind = TruthKind::none;
  }
  for (const auto& [name, photos] : classes) {
    for (const auto& photo : photos) {
      lists.ids.push_back(photo.id);
      lists.labels.push_back(static_cast<int>(std::ranges::lower_bound(names, name) - names.begin()));
      lists.sizes.push_back(photo.size);
      if (lists.truth_kind == TruthKind::boxes) {
        for (const auto& labelled : photo.boxes) lists.boxes.push_back(labelled.box);
      } else if (lists.truth_kind == TruthKind::masks) {
        lists.mask_paths.push_back(photo.ignore_mask);
        for (const auto& path : photo.masks) lists.mask_paths.push_back(path);
      }
      if (lists.truth_kind != TruthKind::none) lists.truth_ends.push_back(lists.boxes.size() + lists.mask_paths.size());
    }
  }
  return lists;
}

void warn_of_shifted_labels(const fs::path& path, const std::vector<std::string>& names) {
  if (!fs::exists(path)) return;
  const auto earlier = split_words(read_file(path), "\r\n");
  const auto [before, now] = std::ranges::mismatch(earlier, names);
  if (before == earlier.end() || now == names.end()) return;
  log::warn("label {} was {} and is now {}; models that were trained on the earlier lists do not fit these",
            now - names.begin(), *before, *now);
}

std::size_t images_in(const Division& division, const std::string& split, const std::string& name) {
  return division.contains(split) && division.at(split).contains(name) ? division.at(split).at(name).size() : 0;
}

}  // namespace

void refuse_existing_lists(const fs::path& folder) {
  std::vector<fs::path> paths{folder / class_names_file};
  for (const char* split : split_names) {
    for (const char* name : list_file_names) paths.push_back(folder / split / name);
  }
  for (const auto& path : paths) {
    if (fs::exists(path))
      throw InputError("{} already holds lists, such as {}; --overwrite replaces them", folder, path);
  }
}

void write_dataset(const Division& division, TruthKind truth, const fs::path& folder) {
  const auto names = class_names_of(division);
  warn_of_shifted_labels(folder / class_names_file, names);
  for (const char* split : split_names) fs::remove(folder / split / "image_ids.txt");  // Of an earlier division.
  write_file(folder / class_names_file, fmt::format("{}\n", fmt::join(names, "\n")));
  for (const auto& [split, classes] : division) {
    // Nothing reads the masks of train, and packing them would take time and room.
    const auto kind = truth == TruthKind::masks && split == "train" ? TruthKind::none : truth;
    const auto lists = lists_of(classes, names, kind);
    write_lists(lists, folder / split);
    const auto count = kind == TruthKind::masks ? lists.mask_paths.size() - lists.size() : std::ssize(lists.boxes);
    log::info("{}: {} images, {} {}", folder / split, lists.size(), count,
              truth == TruthKind::masks ? "masks" : "boxes");
  }
}

void summarise(const Division& division, TruthKind truth) {
  constexpr std::size_t most_rows = 30;
  const auto names = class_names_of(division);
  std::vector<std::vector<std::string>> rows{{"label", "class", "train", "val", "test"}};
  for (std::size_t label = 0; label < std::min(names.size(), most_rows); ++label) {
    rows.push_back({std::to_string(label), names[label]});
    for (const char* split : split_names)
      rows.back().push_back(std::to_string(images_in(division, split, names[label])));
  }
  log::info("{}", format_table(rows));
  if (names.size() > most_rows)
    log::info("and {} more classes, which {} names", names.size() - most_rows, class_names_file);

  if (names.size() == 1) {
    log::warn("there is only one class, {}. A classifier learns nothing from one class, so its maps will mean nothing",
              names[0]);
  }
  if (truth == TruthKind::none)
    log::warn("val and test need truth: pass --boxes or --masks, or write their localization.txt yourself");
  for (const char* split : split_names) {
    auto missing = names;
    std::erase_if(missing, [&](const std::string& name) { return images_in(division, split, name) > 0; });
    const auto count = missing.size();
    missing.resize(std::min<std::size_t>(count, 5));
    if (count == names.size()) {
      log::warn("there is no {} split", split);
    } else if (count > 0) {
      log::warn("{} has no image of {} of the {} classes: {}{}", split, count, names.size(), fmt::join(missing, ", "),
                count > missing.size() ? ", ..." : "");
    }
  }
}

}  // namespace wsol
