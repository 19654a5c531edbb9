#include "pack.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>

#include "shard_format.hpp"
#include "shard_writer.hpp"
#include "wsol/core/digest.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

constexpr const char* report_name = "bad_files.txt";

/// Names the shards, which depend on the lists and files and not on the ranks. Returns those that are not there.
std::vector<std::int64_t> plan_shards(const SplitLocation& location, ShardIndex& index, const Communicator& group) {
  const auto parts = [&](std::int64_t divisor) { return (index.lists.size() + divisor - 1) / divisor; };
  index.images_per_shard = std::max<std::int64_t>(location.options.images_per_shard, parts(max_shards));
  index.shards.resize(parts(index.images_per_shard));
  std::string is_packed(index.shards.size(), 'n');
  group.on_root([&] {
    for (std::int64_t shard = 0; shard < std::ssize(index.shards); ++shard) {
      auto& entry = index.shards[shard];
      entry = {.image_stamp = location.image_stamp(index, shard), .mask_stamp = location.mask_stamp(index, shard)};
      Digest key;
      key.add(shard_format_version).add(lists_of_shard(index, shard).digest());
      entry.key = key.add(entry.image_stamp).add(entry.mask_stamp).value();
      if (fs::exists(location.shards / index.shard_name(shard))) is_packed[shard] = 'y';
    }
  });
  group.broadcast(std::as_writable_bytes(std::span(index.shards)));
  is_packed = group.broadcast(is_packed);
  std::vector<std::int64_t> missing;
  for (std::int64_t shard = 0; shard < std::ssize(is_packed); ++shard) {
    if (is_packed[shard] == 'n') missing.push_back(shard);
  }
  return missing;
}

/// Returns a line for each bad file.
std::string pack_shards(const SplitLocation& location, const ShardIndex& index, std::span<const std::int64_t> shards) {
  const FileSource source(location, index, shards);
  std::int64_t images = 0;
  for (const auto shard : shards) images += index.images_of(shard).second - index.images_of(shard).first;
  Progress progress("packing (rank 0's share)", images);
  std::string faults;
  for (const auto shard : shards) {
    const auto path = location.shards / index.shard_name(shard);
    if (fs::exists(path)) continue;  // Another job is packing the same split.
    const ShardTable table{index.storage, lists_of_shard(index, shard)};
    for (const auto& line : write_shard(path, table, source, location.options.worker_threads(), progress)) {
      faults += line + '\n';
    }
  }
  return faults;
}

[[noreturn]] void report_faults(const SplitLocation& location, const ShardIndex& index, const std::string& faults) {
  constexpr std::size_t most_shown = 20;
  auto lines = split_words(faults, "\n");
  const auto count = lines.size();
  write_file(location.shards / report_name, faults);
  lines.resize(std::min(count, most_shown));
  if (count > most_shown)
    lines.push_back(fmt::format("and {} more; all are in {}", count - most_shown, location.shards / report_name));
  const bool is_any_missing = faults.find(" is missing\n") != std::string::npos;
  throw InputError("cannot pack {} {}: {} bad file{}\n  {}\n{}", location.dataset, location.split, count,
                   count == 1 ? "" : "s", fmt::join(lines, "\n  "),
                   is_any_missing
                       ? FileSource(location, index, {}).advice()
                       : "Replace them or take them out of image_ids.txt, and packing will go on from there");
}

void publish_index(const SplitLocation& location, ShardIndex& index) {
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
    if (!std::ranges::equal(table.lists.sizes, listed, is_as_listed))
      throw InputError("{} is damaged; {}", path, damage_remedy);
    std::ranges::copy(table.lists.sizes, listed.begin());
    append(index.image_ends, table.image_ends);
    append(index.image_checksums, table.image_checksums);
    append(index.mask_checksums, table.mask_checksums);
  }
  write_index(index_path(location.shards, index.storage), index);
}

/// Covers what the indexes of all storages have in common.
std::uint64_t truth_digest(const ShardIndex& index) {
  return Digest().add(index.lists_digest).add(index.class_count).add_all(index.mask_checksums).value();
}

/// An outdated index of another storage would be taken for the split once the lists or masks are gone. Its shards
/// stay, because a job that is running may be reading them.
void remove_leftovers(const SplitLocation& location, const Storage& packed, std::uint64_t truth) {
  std::error_code gone;  // Another job may be doing the same.
  for (const auto& path : find_indexes(location.shards)) {
    try {
      if (path != index_path(location.shards, packed) && truth_digest(read_index(path)) != truth)
        fs::remove(path, gone);
    } catch (const InputError& error) {
      log::warn("{}", error.what());
    }
  }
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(24);
  for (const fs::path& path : fs::directory_iterator(location.shards)) {
    if (path.filename() == report_name || (is_unpublished(path) && fs::last_write_time(path, gone) < long_ago)) {
      fs::remove(path, gone);
    }
  }
}

}  // namespace

void pack_split(const SplitLocation& location, const Storage& storage, const Communicator& group) {
  ShardIndex index;
  group.together([&] { index = location.read_lists(); });
  auto roots_digest = index.lists_digest;
  group.broadcast(std::as_writable_bytes(std::span(&roots_digest, 1)));
  if (group.any(roots_digest != index.lists_digest))
    throw InputError("the ranks see different lists in {}", location.lists);
  index.storage = storage;
  const auto missing = plan_shards(location, index, group);
  group.on_root([&] {
    const auto& folder = storage.kind == Storage::Kind::truth ? location.masks : location.images;
    if (missing.empty() || fs::exists(folder) || !location.archives().empty()) return;
    throw InputError("cannot pack {} {}: there is no folder {}. {}", location.dataset, location.split, folder,
                     location.image_advice());
  });
  log::info("Packing {} {} into {}: {} images as {}, {} of {} shards to write", location.dataset, location.split,
            location.shards, index.lists.size(), storage.name(), missing.size(), index.shards.size());

  // Neighbouring shards tend to come from the same part of an archive.
  const auto start = [&](int rank) {
    return missing.begin() + ((std::ssize(missing) * rank + group.size() - 1) / group.size());
  };
  std::string faults;
  group.together([&] { faults = pack_shards(location, index, {start(group.rank()), start(group.rank() + 1)}); });
  faults = fmt::format("{}", fmt::join(group.all_gather(faults), ""));
  group.on_root([&] {
    if (!faults.empty()) report_faults(location, index, faults);
    publish_index(location, index);
    const auto truth = truth_digest(std::exchange(index, {}));
    remove_leftovers(location, storage, truth);
  });
}

}  // namespace wsol
