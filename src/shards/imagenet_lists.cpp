#include <algorithm>
#include <numeric>

#include "split_location.hpp"
#include "wsol/core/delimited.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/fetch/archive.hpp"
#include "wsol/shards/maintenance.hpp"

namespace wsol {
namespace {

/// train/<WordNet id>/<name>.JPEG, in no order. The archive is whole or refused, so it goes before the folder.
StringTable find_train_images(const SplitLocation& location) {
  StringTable ids;
  const auto add = [&](const fs::path& path) {
    if (lowercase(path.extension().native()) != ".jpeg" || path.filename().native().starts_with('.')) return;
    ids.push_back(("train" / path.parent_path().filename() / path.filename()).native());
  };
  for (const auto& archive : location.archives()) {
    log::info("Listing {}", archive.path);
    scan_archive(archive.path, [&](const ArchiveMember& member) {
      if (!member.link) add(member.path);
    });
  }
  if (ids.size() > 0) return ids;
  std::error_code absent;
  for (const auto& folder : fs::directory_iterator(location.images / "train", absent)) {
    if (!folder.is_directory()) continue;
    for (const auto& file : fs::directory_iterator(folder)) add(file);
  }
  return ids;
}

void derive_lists(const SplitLocation& location) {
  const auto found = find_train_images(location);
  if (found.size() == 0) return;
  // The note is written first, so a list without it is not of an attempt that broke off.
  for (const char* name : {"class_labels.txt", "image_ids_proxy.txt"}) {
    if (fs::exists(location.lists / name) && !fs::exists(location.lists / derived_lists_note)) {
      throw InputError(
          "{} is there without image_ids.txt; finish wsol_data fetch --dataset ILSVRC, add that list, or "
          "move this one away to have the lists derived from the images",
          location.lists / name);
    }
  }
  std::vector<std::int32_t> order(found.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::int32_t image) { return found[image]; });

  std::vector<std::int32_t> labels;
  std::string_view folder;
  int classes = 0;
  for (const auto image : order) {
    const auto id = found[image];
    if (const auto own = id.substr(0, id.rfind('/')); std::exchange(folder, own) != own) ++classes;
    labels.push_back(classes - 1);
  }

  if (const int expected = location.benchmark->class_count; classes != expected) {
    throw InputError(
        "ImageNet's train images are of {} classes, not {}, so labels cannot be derived that agree with val and test. "
        "Get the official lists with wsol_data fetch --dataset ILSVRC, or give a subset another name and run "
        "wsol_data lists",
        classes, expected);
  }
  const auto proxy = draw_proxy(labels);
  write_file(location.lists / derived_lists_note,
             "These lists were derived from the names of the images. image_ids_proxy.txt is a seeded tenth of each "
             "class.\nIt is not the official proxy list, which wsol_data fetch gets.\n");
  // Not through write_lists, which would need a sorted copy of the ids.
  const auto id = [&](std::int64_t row) { return found[order[row]]; };
  write_rows(location.lists / "class_labels.txt", found.size(),
             [&](auto row) { return delimited_line({id(row), fmt::to_string(labels[row])}); });
  write_rows(location.lists / "image_ids_proxy.txt", std::ssize(proxy),
             [&](auto row) { return delimited_line({id(proxy[row])}); });
  write_rows(location.lists / "image_ids.txt", found.size(), [&](auto row) { return delimited_line({id(row)}); });
  log::info("Derived the lists of {} images in {}; its proxy list is not the official one", found.size(),
            location.lists);
}

}  // namespace

void derive_train_lists(const DataOptions& options, const Communicator& group) {
  group.on_root([&] {
    const SplitLocation location(options, "train");
    if (location.dataset == "ILSVRC" && !has_lists(location.lists) && find_indexes(location.shards).empty())
      derive_lists(location);
  });
}

}  // namespace wsol
