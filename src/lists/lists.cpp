#include "wsol/lists/lists.hpp"

#include <fmt/ranges.h>

#include "wsol/core/delimited.hpp"
#include "wsol/core/digest.hpp"
#include "wsol/core/files.hpp"

namespace wsol {
namespace {

Corners corners_of(const SplitLists& lists, std::int64_t item) {
  if (!lists.exact_boxes.empty()) return lists.exact_boxes[item];
  const auto& box = lists.boxes[item];
  return {1.0 * box.x0, 1.0 * box.y0, 1.0 * box.x1, 1.0 * box.y1};
}

/// The image's lines of localization.txt.
std::string truth_lines(const SplitLists& lists, std::int64_t image) {
  using fmt::to_string;
  std::string lines;
  const auto id = lists.ids[image];
  const auto [first, end] = lists.truth_of(image);
  if (lists.truth_kind == TruthKind::masks && lists.has_class_masks()) return lines;
  if (lists.truth_kind == TruthKind::masks && end == first + 1)
    return delimited_line({id, "", lists.mask_paths[first]});
  for (auto item = first; item < end; ++item) {
    if (lists.truth_kind == TruthKind::boxes) {
      const auto [x0, y0, x1, y1] = corners_of(lists, item);
      lines += delimited_line({id, to_string(x0), to_string(y0), to_string(x1), to_string(y1)});
      if (lists.has_several_classes()) lines.insert(lines.size() - 1, fmt::format(",{}", lists.box_labels[item]));
    } else if (item > first) {
      const auto ignore = item == first + 1 ? lists.mask_paths[first] : "";
      lines += delimited_line({id, lists.mask_paths[item], ignore});
    }
  }
  return lines;
}

}  // namespace

std::pair<std::int64_t, std::int64_t> SplitLists::truth_of(std::int64_t image) const {
  if (truth_kind == TruthKind::none) return {0, 0};
  return {image == 0 ? 0 : truth_ends[image - 1], truth_ends[image]};
}

std::span<const std::int32_t> SplitLists::labels_of(std::int64_t image) const {
  if (!has_several_classes()) return {&labels[image], 1};
  const auto first = image == 0 ? 0 : label_ends[image - 1];
  return std::span(all_labels).subspan(first, label_ends[image] - first);
}

void SplitLists::append(const SplitLists& other, std::int64_t image) {
  ids.push_back(other.ids[image]);
  labels.push_back(other.labels[image]);
  sizes.push_back(other.sizes[image]);
  truth_kind = other.truth_kind;
  if (other.has_several_classes()) {
    for (const int label : other.labels_of(image)) all_labels.push_back(label);
    label_ends.push_back(all_labels.size());
  }
  if (other.has_class_masks()) class_masks.push_back(other.class_masks[image]);
  for (auto [item, end] = other.truth_of(image); item < end; ++item) {
    if (truth_kind == TruthKind::boxes) boxes.push_back(other.boxes[item]);
    if (!other.box_labels.empty()) box_labels.push_back(other.box_labels[item]);
    if (!other.exact_boxes.empty()) exact_boxes.push_back(other.exact_boxes[item]);
    if (truth_kind == TruthKind::masks) mask_paths.push_back(other.mask_paths[item]);
  }
  if (truth_kind != TruthKind::none) truth_ends.push_back(boxes.size() + mask_paths.size());
}

std::uint64_t SplitLists::digest() const {
  Digest all;
  all.add_all(ids.bytes).add_all(ids.ends).add_all(labels).add_all(sizes).add_all(truth_ends).add_all(boxes);
  if (!exact_boxes.empty()) all.add_all(exact_boxes);
  if (has_several_classes()) {
    all.add_all(all_labels)
        .add_all(label_ends)
        .add_all(box_labels)
        .add_all(class_masks.bytes)
        .add_all(class_masks.ends);
  }
  return all.add_all(mask_paths.bytes).add_all(mask_paths.ends).add_all(proxy).value();
}

std::uint64_t SplitLists::unordered_digest() const {
  std::uint64_t sum = 0;
  for (std::int64_t image = 0; image < size(); ++image) {
    auto of_image = Digest().add_all(ids[image]);
    for (const int label : labels_of(image)) of_image.add(label);
    sum += of_image.value();
    for (auto [item, end] = truth_of(image); item < end; ++item) {
      auto of_item = of_image;
      if (truth_kind == TruthKind::boxes) {
        of_item.add_all(std::span(&sizes[image], 1)).add_all(std::span(&boxes[item], 1));
        if (!exact_boxes.empty()) of_item.add_all(exact_boxes[item]);
        if (!box_labels.empty()) of_item.add(box_labels[item]);
      } else {
        of_item.add(item == truth_of(image).first ? 0 : 1).add_all(mask_paths[item]);
      }
      sum += of_item.value();
    }
  }
  return sum;
}

std::vector<Corners> listed_boxes(const SplitLists& lists, std::int64_t image, std::optional<int> label) {
  std::vector<Corners> boxes;
  for (auto [item, end] = lists.truth_of(image); item < end; ++item) {
    if (!label || lists.box_labels.empty() || lists.box_labels[item] == label) boxes.push_back(corners_of(lists, item));
  }
  return boxes;
}

std::vector<Box> scaled_boxes(const SplitLists& lists, std::int64_t image, std::optional<int> label) {
  const auto [width, height] = lists.sizes[image];
  const auto scale = [](double corner, int length) { return static_cast<int>(corner * map_side / length); };
  std::vector<Box> scaled;
  for (const auto& [x0, y0, x1, y1] : listed_boxes(lists, image, label)) {
    scaled.push_back({scale(x0, width), scale(y0, height), scale(x1, width), scale(y1, height)});
  }
  return scaled;
}

void TruthFingerprint::add(const SplitLists& lists, std::int64_t image, std::uint64_t mask_checksum) {
  digest_.add_all(lists.ids[image]);
  if (lists.has_class_masks()) digest_.add(mask_checksum);
  for (const int label : lists.labels_of(image)) {
    digest_.add(label);
    if (lists.has_binary_masks()) digest_.add(mask_checksum);
    if (lists.truth_kind == TruthKind::boxes) digest_.add_all(scaled_boxes(lists, image, label));
  }
}

void write_lists(const SplitLists& lists, const fs::path& folder) {
  const auto& ids = lists.ids;
  write_rows(folder / "class_labels.txt", lists.size(), [&](auto image) {
    auto line = delimited_line({ids[image]});
    return line.insert(line.size() - 1, fmt::format(",{}", fmt::join(lists.labels_of(image), ",")));
  });
  if (lists.has_class_masks()) {
    write_rows(folder / class_masks_file, lists.size(),
               [&](auto image) { return delimited_line({ids[image], lists.class_masks[image]}); });
  } else {
    fs::remove(folder / class_masks_file);
  }
  write_rows(folder / "image_sizes.txt", lists.size(), [&](auto image) {
    const auto [width, height] = lists.sizes[image];
    return width > 0 ? delimited_line({ids[image], fmt::to_string(width), fmt::to_string(height)}) : "";
  });
  write_rows(folder / "localization.txt", lists.size(), [&](auto image) { return truth_lines(lists, image); });
  if (lists.proxy.empty()) {
    fs::remove(folder / "image_ids_proxy.txt");
  } else {
    write_rows(folder / "image_ids_proxy.txt", std::ssize(lists.proxy),
               [&](auto row) { return delimited_line({ids[lists.proxy[row]]}); });
  }
  // Last, because this file says that the lists are there.
  write_rows(folder / "image_ids.txt", lists.size(), [&](auto image) { return delimited_line({ids[image]}); });
}

}  // namespace wsol
