#include "wsol/data/lists.hpp"

#include <fmt/format.h>

#include "digest.hpp"
#include "list_file.hpp"
#include "wsol/core/files.hpp"

namespace wsol {
namespace {

/// A path as a field of a list.
std::string as_field(std::string_view path) {
  return path.find(',') == std::string_view::npos ? std::string(path) : fmt::format("\"{}\"", path);
}

/// The image's lines of localization.txt.
std::string truth_lines(const SplitLists& lists, std::int64_t image) {
  std::string lines;
  const auto id = as_field(lists.ids[image]);
  const auto [first, end] = lists.truth_of(image);
  for (auto item = first; item < end; ++item) {
    if (lists.truth_kind == TruthKind::boxes) {
      const auto& box = lists.boxes[item];
      lines += fmt::format("{},{},{},{},{}\n", id, box.x0, box.y0, box.x1, box.y1);
    } else if (item > first) {
      const auto ignore = item == first + 1 ? lists.mask_paths[first] : "";
      lines += fmt::format("{},{},{}\n", id, as_field(lists.mask_paths[item]), as_field(ignore));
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
    if (truth_kind == TruthKind::masks) mask_paths.push_back(other.mask_paths[item]);
  }
  if (truth_kind != TruthKind::none) truth_ends.push_back(boxes.size() + mask_paths.size());
}

std::uint64_t SplitLists::digest() const {
  Digest all;
  all.add_all(ids.bytes).add_all(ids.ends).add_all(labels).add_all(sizes).add_all(truth_ends).add_all(boxes);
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
      } else {
        of_item.add(item == truth_of(image).first ? 0 : 1).add_all(mask_paths[item]);
      }
      sum += of_item.value();
    }
  }
  return sum;
}

void write_lists(const SplitLists& lists, const fs::path& folder) {
  const auto id = [&](std::int64_t image) { return as_field(lists.ids[image]); };
  write_rows(folder / "class_labels.txt", lists.size(),
             [&](auto image) { return fmt::format("{},{}\n", id(image), lists.labels[image]); });
  write_rows(folder / "image_sizes.txt", lists.size(), [&](auto image) {
    const auto [width, height] = lists.sizes[image];
    return width > 0 ? fmt::format("{},{},{}\n", id(image), width, height) : "";
  });
  write_rows(folder / "localization.txt", lists.size(), [&](auto image) { return truth_lines(lists, image); });
  if (lists.proxy.empty()) {
    fs::remove(folder / "image_ids_proxy.txt");
  } else {
    write_rows(folder / "image_ids_proxy.txt", std::ssize(lists.proxy),
               [&](auto row) { return id(lists.proxy[row]) + '\n'; });
  }
  // Last, because this file says that the lists are there.
  write_rows(folder / "image_ids.txt", lists.size(), [&](auto image) { return id(image) + '\n'; });
}

bool is_contained(std::string_view path) {
  return !path.empty() && !path.starts_with('/') && path != ".." && !path.starts_with("../") &&
         !path.ends_with("/..") && path.find("/../") == std::string_view::npos;
}

}  // namespace wsol
