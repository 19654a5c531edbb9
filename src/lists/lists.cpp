#include "wsol/lists/lists.hpp"

#include <fmt/format.h>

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
  if (lists.truth_kind == TruthKind::masks && end == first + 1)
    return delimited_line({id, "", lists.mask_paths[first]});
  for (auto item = first; item < end; ++item) {
    if (lists.truth_kind == TruthKind::boxes) {
      const auto [x0, y0, x1, y1] = corners_of(lists, item);
      lines += delimited_line({id, to_string(x0), to_string(y0), to_string(x1), to_string(y1)});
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

void SplitLists::append(const SplitLists& other, std::int64_t image) {
  ids.push_back(other.ids[image]);
  labels.push_back(other.labels[image]);
  sizes.push_back(other.sizes[image]);
  truth_kind = other.truth_kind;
  for (auto [item, end] = other.truth_of(image); item < end; ++item) {
    if (truth_kind == TruthKind::boxes) boxes.push_back(other.boxes[item]);
    if (!other.exact_boxes.empty()) exact_boxes.push_back(other.exact_boxes[item]);
    if (truth_kind == TruthKind::masks) mask_paths.push_back(other.mask_paths[item]);
  }
  if (truth_kind != TruthKind::none) truth_ends.push_back(boxes.size() + mask_paths.size());
}

std::uint64_t SplitLists::digest() const {
  Digest all;
  all.add_all(ids.bytes).add_all(ids.ends).add_all(labels).add_all(sizes).add_all(truth_ends).add_all(boxes);
  if (!exact_boxes.empty()) all.add_all(exact_boxes);
  return all.add_all(mask_paths.bytes).add_all(mask_paths.ends).add_all(proxy).value();
}

std::uint64_t SplitLists::unordered_digest() const {
  std::uint64_t sum = 0;
  for (std::int64_t image = 0; image < size(); ++image) {
    const auto of_image = Digest().add_all(ids[image]).add(labels[image]);
    sum += of_image.value();
    for (auto [item, end] = truth_of(image); item < end; ++item) {
      auto of_item = of_image;
      if (truth_kind == TruthKind::boxes) {
        of_item.add_all(std::span(&sizes[image], 1)).add_all(std::span(&boxes[item], 1));
        if (!exact_boxes.empty()) of_item.add_all(exact_boxes[item]);
      } else {
        of_item.add(item == truth_of(image).first ? 0 : 1).add_all(mask_paths[item]);
      }
      sum += of_item.value();
    }
  }
  return sum;
}

std::vector<Box> scaled_boxes(const SplitLists& lists, std::int64_t image) {
  const auto [width, height] = lists.sizes[image];
  const auto scale = [](double corner, int length) { return static_cast<int>(corner * map_side / length); };
  std::vector<Box> scaled;
  for (auto [item, end] = lists.truth_of(image); item < end; ++item) {
    const auto [x0, y0, x1, y1] = corners_of(lists, item);
    scaled.push_back({scale(x0, width), scale(y0, height), scale(x1, width), scale(y1, height)});
  }
  return scaled;
}

void TruthFingerprint::add(const SplitLists& lists, std::int64_t image, std::uint64_t mask_checksum) {
  digest_.add_all(lists.ids[image]).add(lists.labels[image]);
  if (lists.truth_kind == TruthKind::masks) digest_.add(mask_checksum);
  if (lists.truth_kind == TruthKind::boxes) digest_.add_all(scaled_boxes(lists, image));
}

void write_lists(const SplitLists& lists, const fs::path& folder) {
  const auto& ids = lists.ids;
  write_rows(folder / "class_labels.txt", lists.size(),
             [&](auto image) { return delimited_line({ids[image], fmt::to_string(lists.labels[image])}); });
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
