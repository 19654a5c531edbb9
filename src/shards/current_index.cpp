#include "current_index.hpp"

#include <fmt/ranges.h>
#include <malloc.h>

#include "other_indexes.hpp"
#include "shard_format.hpp"
#include "sharing.hpp"
#include "wsol/core/digest.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

using Kind = Storage::Kind;

/// The indexes that could serve, the best first.
std::vector<fs::path> candidates(const SplitLocation& location, int side) {
  if (side == 0) return find_indexes(location.shards);
  const auto& asked = location.options.storage;
  const bool can_pack = has_lists(location.lists);  // If not, either storage will do: their batches are the same.
  std::vector<Storage> storages;
  if (asked != "original" || !can_pack) storages.push_back({Kind::resized, side});
  if (asked != "resized" || !can_pack) storages.push_back({Kind::original});
  std::vector<fs::path> paths;
  for (const auto& storage : storages) {
    if (fs::exists(index_path(location.shards, storage))) paths.push_back(index_path(location.shards, storage));
  }
  for (const auto& storage : storages) {  // The lists may have been changed back.
    const auto path = set_aside_path(location.shards, storage);
    if (can_pack && fs::exists(path)) paths.push_back(path);
  }
  return paths;
}

/// The root's. Collective.
std::vector<std::string> candidate_names(const SplitLocation& location, int side, const Communicator& group) {
  std::string names;
  group.on_root([&] {
    if (location.is_removed() && !find_indexes(location.shards).empty()) {
      throw InputError(
          "{} has no {} split: {} has lists of other splits only, so the shards in {} are of an earlier division and "
          "may hold their images. Make lists for it, or to use shards alone move all the dataset's lists away",
          location.dataset, location.split, location.lists.parent_path(), location.shards);
    }
    for (const auto& path : candidates(location, side)) names += path.filename().string() + ' ';
  });
  return split_words(group.broadcast(names));
}

Storage storage_to_pack(const SplitLocation& location, int side) {
  if (side == 0) return {Kind::truth};
  return location.options.storage == "resized" ? Storage{Kind::resized, side} : Storage{Kind::original};
}

void require_lists(const SplitLocation& location, int side) {
  if (has_lists(location.lists)) return;
  const auto others = find_indexes(location.shards);
  const auto shards = others.empty() ? fmt::format("no shards in {}", location.shards)
                                     : fmt::format("no shards for images of size {} ({} is for other settings)", side,
                                                   fmt::join(others, ", "));
  throw InputError("{} {} has no list {} and {}; check --metadata_root and --shard_root{}", location.dataset,
                   location.split, location.lists / "image_ids.txt", shards,
                   location.benchmark != nullptr ? ", or run: wsol_data fetch --dataset " + location.dataset : "");
}

constexpr int most_attempts = 5;

Error keeps_changing(const SplitLocation& location) {
  return Error("{} keeps changing; jobs with different lists or files need different --shard_root folders",
               location.shards);
}

/// Another job may replace the file between two ranks' reads. Collective.
ShardIndex read_on_all_ranks(const SplitLocation& location, const fs::path& path, const Communicator& group) {
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    ShardIndex index;
    group.together([&] { index = read_index(path); });
    Digest identity;
    identity.add(index.lists_digest).add(index.class_count).add_all(index.shards).add_all(index.stamps);
    identity.add(index.list_files_digest).add(index.class_names_digest);
    if (!group.any(from_root(identity.value(), group) != identity.value())) return index;
  }
  throw keeps_changing(location);
}

/// Saves what the comparison has learnt. Shards may well be read-only, and are no less right for that.
void keep_up_to_date(const SplitLocation& location, const fs::path& path, const ComparedIndex& current) {
  const auto proper_path = index_path(location.shards, current.index.storage);
  if (path == proper_path && !current.comparison.is_index_refreshed) return;
  try {
    write_index(proper_path, current.index);
    if (path != proper_path) retire_other_indexes(location.shards, IndexSummary(current.index), ImagesAtHand::no);
  } catch (const Error& error) {
    log::info("The next job will compare these shards with their sources again: {}", error.what());
  }
}

/// Says what has changed, or throws if that cannot be packed.
void report_change(const SplitLocation& location, const fs::path& path, const ComparedIndex& outdated) {
  const auto& [index, comparison] = outdated;
  auto changes = comparison.differences;
  if (changes.empty() && !comparison.lists_differ) {
    changes.push_back(
        {fmt::format("{} is missing", location.shards / index.shard_name(*comparison.outdated_shards.begin()))});
  }
  if (comparison.lists == Comparison::State::gone) {
    throw InputError(
        "{} does not agree with the files of {} {}:{}\nPacking it again needs the lists, which are not in {}", path,
        location.dataset, location.split, format_faults(changes), location.lists);
  }
  log::info("The lists or files of {} {} have changed since {} was packed{}", location.dataset, location.split, path,
            comparison.lists_differ ? "" : ": " + changes.front().message);
}

}  // namespace

ShardState inspect(const SplitLocation& location, int side, const Communicator& group) {
  Repacking repacking{storage_to_pack(location, side)};
  for (const auto& name : candidate_names(location, side, group)) {
    const auto path = location.shards / name;
    ComparedIndex compared{read_on_all_ranks(location, path, group)};
    compared.comparison = compare_with_sources(location, compared.index, side > 0, Depth::stamps, group);
    const auto& comparison = compared.comparison;
    // An index may have been set aside for masks that can no longer be seen.
    const bool is_set_aside = path != index_path(location.shards, compared.index.storage);
    if (is_set_aside && comparison.masks == Comparison::State::gone) continue;
    if (comparison.agrees()) return {std::move(compared), path};
    group.on_root([&] { report_change(location, path, compared); });
    if (!comparison.differences.empty()) repacking.have_images_changed = true;
    if (repacking.earlier) continue;
    // Without images nothing new can be packed, but this index's shards may all still serve.
    if (comparison.images == Comparison::State::gone) repacking.storage = compared.index.storage;
    if (compared.index.storage == repacking.storage) repacking.earlier = std::move(compared);
  }
  group.on_root([&] { require_lists(location, side); });
  return {.repacking = std::move(repacking)};
}

ComparedIndex find_or_pack(const SplitLocation& location, int side, const Communicator& group) {
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    auto state = inspect(location, side, group);
    if (state.current) {
      group.on_root([&] {
        keep_up_to_date(location, state.path, *state.current);
        set_aside_removed_splits(location);
      });
      return std::move(*state.current);
    }
    pack_split(location, std::move(state.repacking), group);
    ::malloc_trim(0);  // What packing freed would otherwise stay with the rank for the whole job.
  }
  throw keeps_changing(location);
}

}  // namespace wsol
