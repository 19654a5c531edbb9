#include "split_location.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "wsol/core/digest.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/raw_file.hpp"
#include "wsol/lists/listed_split.hpp"

namespace wsol {
namespace {

/// The archives that may hold the split's files. A user's own dataset may be in one that bears its name.
std::vector<ArchiveDescriptor> archive_descriptors(const SplitLocation& location) {
  std::vector<ArchiveDescriptor> found;
  if (location.benchmark == nullptr) {
    for (const char* ending : archive_endings) found.push_back({location.dataset + ending});
    return found;
  }
  for (const auto& archive : location.benchmark->archives) {
    if (std::ranges::count(archive.splits, location.split) > 0) found.push_back(archive);
  }
  return found;
}

std::uint64_t digest_of_list(const fs::path& path) {
  constexpr std::uint64_t absent = 1;
  if (!fs::is_regular_file(path)) return absent;
  check_file_size(path, max_list_bytes);
  const RawFile file(path);
  return file.digest(file.size());
}

}  // namespace

SplitLocation::SplitLocation(DataOptions data_options, std::string split_name)
    : options(std::move(data_options)),
      dataset(canonical_dataset_name(options)),
      split(std::move(split_name)),
      benchmark(find_benchmark(dataset)),
      lists(dataset_folder(options.metadata_root, dataset) / split),
      images(dataset_folder(options.data_root, dataset)),
      masks(options.mask_root.empty() ? images : dataset_folder(options.mask_root, dataset)),
      shards(dataset_folder(options.shard_root, dataset) / split) {
  check_split_name(split);
  given_rule = make_mask_rule(options.mask_foreground, options.mask_ignore);
  if (has_lists(lists)) listed_rule = read_mask_rule(lists.parent_path());
}

bool SplitLocation::is_removed() const {
  if (has_lists(lists) || (benchmark != nullptr && split == "train")) return false;
  return std::ranges::any_of(split_names, [&](const char* other) { return has_lists(lists.parent_path() / other); });
}

SplitOrigin SplitLocation::origin() const {
  const auto at = [](const fs::path& root, const fs::path& folder) {
    return SplitOrigin::Source{.root = fs::absolute(root.empty() ? "." : root).lexically_normal(),
                               .folder = fs::absolute(folder).lexically_normal()};
  };
  return {.lists = at(options.metadata_root, lists.parent_path()),
          .images = at(options.data_root, images),
          .masks = at(options.mask_root.empty() ? options.data_root : options.mask_root, masks),
          .shards = at(options.shard_root, shards.parent_path())};
}

std::vector<SplitLocation::Archive> SplitLocation::archives() const {
  std::vector<Archive> present;
  for (const auto& archive : archive_descriptors(*this)) {
    for (const auto& folder : {options.data_root, images, masks.parent_path(), masks}) {
      std::error_code absent;
      if (!fs::is_regular_file(folder / archive.file, absent)) continue;
      present.push_back({folder / archive.file, archive.prefix});
      break;
    }
  }
  return present;
}

std::string SplitLocation::image_advice() const {
  if (benchmark == nullptr) return fmt::format("Ids are paths under {}; check --data_root and --mask_root", images);
  std::vector<fs::path> paths;
  for (const auto& archive : archive_descriptors(*this)) paths.push_back(options.data_root / archive.file);
  return fmt::format("Files are read from {}, or else from {}; check --data_root, or run: wsol_data fetch --dataset {}",
                     images, fmt::join(paths, " and "), dataset);
}

ShardIndex SplitLocation::read_lists() const {
  ShardIndex index;
  index.list_files_digest = list_files_digest();  // First, so that an edit meanwhile is noticed next time.
  index.class_names_digest = class_names_digest();
  auto listed = read_listed_split(options.metadata_root, dataset, split);
  index.lists = std::move(listed.lists);
  index.class_count = listed.class_count;
  index.class_names = std::move(listed.class_names);
  if (index.lists.has_binary_masks()) index.mask_rule = mask_rule({});
  index.lists_digest = index.lists.digest();
  index.unordered_digest = index.lists.unordered_digest();
  return index;
}

std::uint64_t SplitLocation::list_files_digest() const {
  Digest digest;
  for (const char* name : list_file_names) digest.add(digest_of_list(lists / name));
  if (fs::exists(lists / class_masks_file)) digest.add(digest_of_list(lists / class_masks_file));
  for (const char* other : split_names) {  // These decide the number of classes.
    if (benchmark == nullptr && other != split)
      digest.add(digest_of_list(lists.parent_path() / other / "class_labels.txt"));
  }
  return digest.value();
}

std::uint64_t SplitLocation::class_names_digest() const {
  return Digest().add(digest_of_list(lists.parent_path() / class_names_file)).value();
}

SourceRoots SplitLocation::roots() const {
  return {canonical_root(options.metadata_root), canonical_root(options.data_root),
          options.mask_root.empty() ? "" : canonical_root(options.mask_root)};
}

fs::path canonical_root(const fs::path& root) {
  const auto absolute = fs::absolute(root.empty() ? "." : root);
  std::error_code unreadable;
  auto canonical = fs::weakly_canonical(absolute, unreadable);
  if (unreadable) canonical = absolute.lexically_normal();
  return canonical.has_filename() ? canonical : canonical.parent_path();
}

}  // namespace wsol
