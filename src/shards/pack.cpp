#include "pack.hpp"

#include <algorithm>
#include <bit>
#include <chrono>

#include "other_indexes.hpp"
#include "shard_format.hpp"
#include "shard_reuse.hpp"
#include "shard_writer.hpp"
#include "sharing.hpp"
#include "stamps.hpp"
#include "wsol/core/digest.hpp"
#include "wsol/core/log.hpp"

namespace wsol {
namespace {

constexpr const char* report_name = "bad_files.txt";

/// Names the shards, which depend on the lists and files and not on the ranks. Returns those that are not there.
std::vector<std::int64_t> plan_shards(const SplitLocation& location, ShardIndex& index,
                                      const std::optional<ComparedIndex>& earlier) {
  index.roots = location.roots();
  std::vector<std::int64_t> missing;
  for (std::int64_t shard = 0; shard < std::ssize(index.shards); ++shard) {
    auto& stamps = index.stamps[shard];
    auto& key = index.shards[shard].key;
    if (earlier && can_keep(*earlier, index, shard)) {
      stamps = earlier->index.stamps[shard];
      key = earlier->index.shards[shard].key;
    } else {
      Digest digest;
      digest.add(shard_format_version).add(lists_of_shard(index, shard).digest()).add(stamps.images).add(stamps.masks);
      key = digest.add_all(index.mask_rule.foreground).add_all(index.mask_rule.ignored).value();
    }
    if (!fs::exists(location.shards / index.shard_name(shard))) missing.push_back(shard);
  }
  return missing;
}

void require_folder(const SplitLocation& location, const Storage& storage) {
  const auto& folder = storage.kind == Storage::Kind::truth ? location.masks : location.images;
  if (fs::exists(folder) || !location.archives().empty()) return;
  throw InputError("cannot pack {} {}: there is no folder {}. {}", location.dataset, location.split, folder,
                   location.image_advice());
}

/// A shard that turns out to be there under another key takes that key.
FileFaults pack_shards(const SplitLocation& location, ShardIndex& index, std::span<const std::int64_t> shards) {
  if (std::error_code read_only; !shards.empty()) fs::create_directories(location.shards, read_only);
  const FileSource source(location, index, shards);
  std::int64_t images = 0;
  for (const auto shard : shards) images += index.images_of(shard).second - index.images_of(shard).first;
  Progress progress("packing (rank 0's share)", images);
  std::vector<FileFaults> faults;
  for (const auto shard : shards) {
    const auto path = location.shards / index.shard_name(shard);
    if (fs::exists(path)) continue;  // Another job is packing the same split.
    if (const auto key = find_equal_shard(location, index, shard, source)) {
      index.shards[shard].key = *key;
      continue;
    }
    const ShardTable table{
        .storage = index.storage, .lists = lists_of_shard(index, shard), .mask_rule = index.mask_rule};
    faults.push_back(write_shard(path, table, source, location.options.worker_threads(), progress));
  }
  return join_faults(faults);
}

[[noreturn]] void report_faults(const SplitLocation& location, const FileFaults& faults) {
  const auto has = [&](FileFault::Kind kind) { return std::ranges::count(faults, kind, &FileFault::kind) > 0; };
  if (has(FileFault::Kind::unclear_mask) && !has(FileFault::Kind::bad) && !has(FileFault::Kind::missing)) {
    std::error_code in_use;  // Only an empty folder goes.
    for (const auto& folder : {location.shards, location.shards.parent_path()}) {
      if (fs::is_directory(fs::symlink_status(folder, in_use))) fs::remove(folder, in_use);
    }
    throw InputError("the masks of {} {} do not show which pixels are the object:{}\n{}", location.dataset,
                     location.split, format_faults(faults), mask_rule_remedy);
  }
  const auto report = location.shards / report_name;
  write_rows(report, std::ssize(faults), [&](std::int64_t row) { return faults[row].message + '\n'; });
  auto lines = format_faults(faults);
  if (faults.size() > most_faults_shown) lines += fmt::format("; all are in {}", report);
  std::string remedy = "Replace them or take them out of image_ids.txt, and packing will go on from there";
  if (has(FileFault::Kind::missing)) {
    remedy = FilePaths(location).advice();
    if (!find_indexes(location.shards).empty()) {
      remedy += "\nThe shards of an earlier packing are used alone only if all of the split's images or masks are gone";
    }
  }
  throw InputError("cannot pack {} {}: {} bad file{}{}\n{}", location.dataset, location.split, faults.size(),
                   faults.size() == 1 ? "" : "s", lines, remedy);
}

/// Fills in what only the shards know.
void complete_index(const SplitLocation& location, ShardIndex& index, const std::optional<ComparedIndex>& earlier) {
  const auto append = [&](auto& all, const auto& part) {
    if (!part.empty()) all.reserve(index.lists.size());
    all.insert(all.end(), part.begin(), part.end());
  };
  for (std::int64_t shard = 0; shard < std::ssize(index.shards); ++shard) {
    const auto path = location.shards / index.shard_name(shard);
    const auto table = read_shard_table(path, index.shards[shard]);
    const auto [first, end] = index.images_of(shard);
    const auto is_as_listed = [](ImageSize found, ImageSize listed) { return listed.width == 0 || found == listed; };
    const auto listed = std::span(index.lists.sizes).subspan(first, end - first);
    if (!std::ranges::equal(table.lists.sizes, listed, is_as_listed)) {
      throw InputError("{} is damaged; {}", path, damage_remedy);
    }
    std::ranges::copy(table.lists.sizes, listed.begin());
    append(index.image_ends, table.image_ends);
    append(index.image_checksums, table.image_checksums);
    append(index.mask_checksums, table.mask_checksums);
    append(index.file_checksums, table.file_checksums);
    for (std::int64_t image = 0; image < table.class_runs.size(); ++image)
      index.class_runs.push_back(table.class_runs[image]);
    // A shard that is kept may lack these, which its index may have learnt since.
    if (table.file_checksums.empty() && earlier && !earlier->index.file_checksums.empty()) {
      append(index.file_checksums,
             std::span(earlier->index.file_checksums).subspan(earlier->index.images_of(shard).first, end - first));
    }
  }
}

void remove_leftovers(const fs::path& folder) {
  std::error_code gone;  // Another job may be doing the same.
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(24);
  for (const fs::path& path : fs::directory_iterator(folder)) {
    if (path.filename() == report_name || (is_unpublished(path) && fs::last_write_time(path, gone) < long_ago)) {
      fs::remove(path, gone);
    }
  }
}

}  // namespace

void pack_split(const SplitLocation& location, Repacking repacking, const Communicator& group) {
  const auto& storage = repacking.storage;
  auto& earlier = repacking.earlier;
  ShardIndex index;
  group.together([&] { index = location.read_lists(); });
  if (group.any(from_root(index.lists_digest, group) != index.lists_digest)) {
    throw InputError("the ranks see different lists in {}", location.lists);
  }
  index.storage = storage;
  const auto parts = [&](std::int64_t divisor) { return (index.lists.size() + divisor - 1) / divisor; };
  index.images_per_shard = std::max<std::int64_t>(location.options.images_per_shard, parts(max_shards));
  index.shards.resize(parts(index.images_per_shard));

  const bool are_images_gone = earlier && earlier->comparison.images == Comparison::State::gone;
  // Resized shards that cannot say which files they hold are kept only as a last resort.
  if (earlier && !are_images_gone && storage.kind == Storage::Kind::resized && earlier->index.file_checksums.empty()) {
    earlier.reset();
  }
  const auto image_stamps = stamp_shards(location, index, FileKind::image, group);
  const auto mask_stamps = stamp_shards(location, index, FileKind::mask, group);
  for (const auto shard : all_shards(index)) index.stamps.emplace_back(image_stamps[shard], mask_stamps[shard]);
  std::vector<std::int64_t> missing;
  group.on_root([&] {
    missing = plan_shards(location, index, earlier);
    if (!missing.empty()) require_folder(location, storage);
  });
  missing = from_root(missing, group);
  index.shards = from_root(index.shards, group);
  log::info("Packing {} {} into {}: {} images as {}, {} of {} shards to write", location.dataset, location.split,
            location.shards, index.lists.size(), storage.name(), missing.size(), index.shards.size());

  FileFaults faults;
  const auto own = share_of_rank(missing, group);
  group.together([&] { faults = pack_shards(location, index, own); });
  std::vector<std::int64_t> keys(index.shards.size());  // Each rank fills in its own, and a sum joins them.
  for (const auto shard : own) keys[shard] = std::bit_cast<std::int64_t>(index.shards[shard].key);
  group.all_reduce(keys);
  for (const auto shard : missing) index.shards[shard].key = std::bit_cast<std::uint64_t>(keys[shard]);
  faults = gather_faults(faults, group);
  group.on_root([&] {
    if (!faults.empty()) report_faults(location, faults);
    complete_index(location, index, earlier);
    if (earlier && are_images_gone) index.roots.data_root = earlier->index.roots.data_root;
    write_index(index_path(location.shards, storage), index);
    const IndexSummary summary(index);
    index = {};  // To make room for the others.
    auto images = repacking.have_images_changed ? ImagesAtHand::changed : ImagesAtHand::unchanged;
    if (are_images_gone || storage.kind == Storage::Kind::truth) images = ImagesAtHand::no;
    retire_other_indexes(location.shards, summary, images);
    remove_leftovers(location.shards);
  });
}

}  // namespace wsol
