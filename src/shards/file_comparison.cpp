#include "file_comparison.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <bit>

#include "sharing.hpp"
#include "wsol/core/checksum.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/images/image.hpp"

namespace wsol {
namespace {

/// Returns the file's checksum.
std::uint64_t compare_image(const FileSource& source, const ShardTable& table, std::int64_t image) {
  const auto id = table.lists.ids[image];
  const auto bytes = source.read(FileKind::image, id);
  const auto of_file = checksum(bytes);
  const auto origin = source.origin(FileKind::image, id);
  const auto& stored = table.checksums_of_files();
  bool is_same = stored.empty() || of_file == stored[image];
  // An earlier version may have made other pixels of a deep image.
  if (const int side = table.storage.side; is_same && side > 0 && (stored.empty() || has_deep_samples(bytes, origin))) {
    const auto decoded = decode_image(bytes, origin);
    std::vector<std::uint8_t> rgb(std::size_t{3} * side * side);
    resize_image(decoded, side, rgb);
    is_same = decoded.size == table.lists.sizes[image] &&
              checksum(std::as_bytes(std::span(rgb))) == table.image_checksums[image];
  }
  if (!is_same) throw InputError("{} has changed since it was packed", origin);
  return of_file;
}

void compare_mask(const FileSource& source, const ShardTable& table, std::int64_t image, FileFaults& faults) {
  if (table.lists.has_class_masks()) {
    if (source.read_class_runs(table.lists, image, faults) == table.class_runs[image] || !faults.empty()) return;
    const auto file = source.origin(FileKind::mask, table.lists.class_masks[image]);
    return faults.push_back({fmt::format("{} has changed since it was packed", file)});
  }
  const auto mask = source.read_mask(table.lists, image, faults);
  if (!faults.empty() || checksum(std::as_bytes(std::span(mask))) == table.mask_checksums[image]) return;
  std::vector<std::string> files;
  for (auto [item, end] = table.lists.truth_of(image); item < end; ++item) {
    const auto path = table.lists.mask_paths[item];
    if (!path.empty()) files.push_back(source.origin(FileKind::mask, path));
  }
  faults.push_back({fmt::format("{} has changed since it was packed", fmt::join(files, " or "))});
}

}  // namespace

bool matches_files(const ShardTable& table, const FileSource& source, int threads) {
  std::atomic<bool> is_same = true;
  parallel_for(table.lists.size(), threads, [&](std::int64_t image, int /*worker*/) {
    if (!is_same) return;
    FileFaults faults;
    if (table.lists.has_mask_files()) compare_mask(source, table, image, faults);
    if (table.storage.kind != Storage::Kind::truth) noting_fault(faults, [&] { compare_image(source, table, image); });
    if (!faults.empty()) is_same = false;
  });
  return is_same;
}

FileComparison compare_files(const SplitLocation& location, ShardIndex& index, FileKind kind,
                             const std::vector<std::int64_t>& shards, const Communicator& group) {
  const bool is_learning = kind == FileKind::image && index.checksums_of_files().empty();
  // Each rank fills in its own part of these, and a sum joins the parts.
  std::vector<std::int64_t> learnt(is_learning ? index.lists.size() : 0);
  std::vector<std::int64_t> fault_counts(index.shards.size());
  FileFaults own_faults;
  bool is_any_found = false;
  group.together([&] {
    const auto own_shards = share_of_rank(shards, group);
    const FileSource source(location, index, own_shards, {kind});
    Progress progress("comparing (rank 0's share)", std::ssize(own_shards), "shards");
    for (const auto shard : own_shards) {
      const auto [first, end] = index.images_of(shard);
      std::vector<FileFaults> of_images(end - first);
      parallel_for(end - first, location.options.worker_threads(), [&](std::int64_t place, int /*worker*/) {
        const auto image = first + place;
        if (kind == FileKind::mask) return compare_mask(source, index, image, of_images[place]);
        noting_fault(of_images[place], [&] {
          const auto of_file = compare_image(source, index, image);
          if (is_learning) learnt[image] = std::bit_cast<std::int64_t>(of_file);
        });
      });
      const auto faults = join_faults(of_images);
      fault_counts[shard] = std::ssize(faults);
      const auto missing = std::ranges::count(faults, FileFault::Kind::missing, &FileFault::kind);
      if (missing < std::ssize(listed_files(index, shard, kind))) is_any_found = true;
      own_faults.insert(own_faults.end(), faults.begin(), faults.end());
      progress.advance(1);
    }
  });

  FileComparison comparison{.differences = gather_faults(own_faults, group),
                            .is_any_file_found = group.any(is_any_found)};
  group.all_reduce(fault_counts);
  for (const auto shard : shards) {
    if (fault_counts[shard] > 0) comparison.outdated_shards.insert(shard);
  }
  if (is_learning && comparison.differences.empty() && shards.size() == index.shards.size()) {
    group.all_reduce(learnt);
    index.file_checksums.assign(learnt.begin(), learnt.end());
  }
  return comparison;
}

}  // namespace wsol
