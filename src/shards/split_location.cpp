#include "split_location.hpp"

#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>

#include "wsol/core/digest.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/raw_file.hpp"
#include "wsol/lists/listed_split.hpp"

namespace wsol {
namespace {

/// The archives that may hold the split's files. A user's own dataset may be in one that bears its name.
std::vector<ArchiveDescriptor> archive_descriptors(const SplitLocation& location) {
  std::vector<ArchiveDescriptor> found;
  if (location.benchmark == nullptr) {
    for (const char* ending : {".tar", ".tar.gz", ".tgz", ".zip"}) found.push_back({location.dataset + ending});
    return found;
  }
  for (const auto& archive : location.benchmark->archives) {
    if (std::ranges::count(archive.splits, location.split) > 0) found.push_back(archive);
  }
  return found;
}

/// Stands for files that are not in their folder. The benchmarks' archives never change, but a user's may.
std::uint64_t archive_stamp(const SplitLocation& location) {
  if (location.benchmark != nullptr) return 0;
  Digest digest;
  for (const auto& archive : location.archives()) {
    digest.add(fs::file_size(archive.path)).add(fs::last_write_time(archive.path).time_since_epoch().count());
  }
  return digest.value();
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
  index.lists = wsol::read_lists(lists, benchmark != nullptr ? benchmark->class_count : max_classes, split != "train");
  index.class_count = benchmark != nullptr ? benchmark->class_count : count_listed_classes(lists.parent_path());
  index.lists_digest = index.lists.digest();
  index.unordered_digest = index.lists.unordered_digest();
  return index;
}

std::uint64_t SplitLocation::list_files_digest() const {
  Digest digest;
  const auto add = [&](const fs::path& path) {
    digest.add(fs::is_regular_file(path) ? RawFile(path).digest(static_cast<std::int64_t>(fs::file_size(path))) : 1);
  };
  for (const char* name : {"image_ids", "class_labels", "image_sizes", "localization", "image_ids_proxy"}) {
    add(lists / fmt::format("{}.txt", name));
  }
  for (const char* other : split_names) {  // These decide the number of classes.
    if (benchmark == nullptr && other != split) add(lists.parent_path() / other / "class_labels.txt");
  }
  return digest.value();
}

std::uint64_t SplitLocation::image_stamp(const ShardIndex& index, std::int64_t shard) const {
  constexpr std::int64_t files_in_split = 8192;
  if (index.storage.kind == Storage::Kind::truth) return 0;
  auto [image, end] = index.images_of(shard);
  end = std::min(end, image + (files_in_split / std::ssize(index.shards)));
  Digest digest;
  for (struct stat status{}; image < end; ++image) {
    if (::stat((images / index.lists.ids[image]).c_str(), &status) != 0) return archive_stamp(*this);
    digest.add(status.st_size);
  }
  return digest.value();
}

std::uint64_t SplitLocation::mask_stamp(const ShardIndex& index, std::int64_t shard) const {
  if (index.lists.truth_kind != TruthKind::masks) return 0;
  const auto [first, end] = index.images_of(shard);
  Digest digest;
  for (auto item = index.lists.truth_of(first).first; item < index.lists.truth_of(end - 1).second; ++item) {
    if (index.lists.mask_paths[item].empty()) continue;
    struct stat status{};
    if (::stat((masks / index.lists.mask_paths[item]).c_str(), &status) != 0) return archive_stamp(*this);
    digest.add(status.st_size).add(status.st_mtim.tv_sec).add(status.st_mtim.tv_nsec);
  }
  return digest.value();
}

}  // namespace wsol
