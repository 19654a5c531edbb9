#include <fmt/ranges.h>
#include <malloc.h>

#include <algorithm>
#include <optional>

#include "pack.hpp"
#include "shard_format.hpp"
#include "split_contents.hpp"
#include "wsol/core/digest.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"
#include "wsol/lists/listed_split.hpp"
#include "wsol/shards/maintenance.hpp"

namespace wsol {
namespace {

using Kind = Storage::Kind;

/// Whether the index is of the lists and files as they are now. What is gone cannot disagree with it.
bool is_current(const SplitLocation& location, const ShardIndex& index, bool needs_images) {
  if (!has_lists(location.lists)) return true;
  if (location.list_files_digest() != index.list_files_digest) {
    const auto now = location.read_lists();  // They may only have been saved differently.
    if (now.lists_digest != index.lists_digest || now.class_count != index.class_count) return false;
  }
  const auto differ = [](std::uint64_t then, std::uint64_t now) { return now != 0 && then != now; };
  for (std::int64_t shard = 0; shard < std::ssize(index.shards); ++shard) {
    // Unpacking a benchmark's archive after it was packed is no reason to pack its images again.
    if (!fs::exists(location.shards / index.shard_name(shard)) ||
        differ(index.shards[shard].mask_stamp, location.mask_stamp(index, shard)) ||
        (needs_images && index.shards[shard].image_stamp != 0 &&
         differ(index.shards[shard].image_stamp, location.image_stamp(index, shard)))) {
      return false;
    }
  }
  return true;
}

/// The indexes that could serve, the best first.
std::vector<fs::path> candidates(const SplitLocation& location, int side) {
  if (side == 0) return find_indexes(location.shards);
  const auto& asked = location.options.storage;
  const bool can_pack = has_lists(location.lists);  // If not, either storage will do: their batches are the same.
  std::vector<fs::path> paths;
  if (asked != "original" || !can_pack) paths.push_back(index_path(location.shards, {Kind::resized, side}));
  if (asked != "resized" || !can_pack) paths.push_back(index_path(location.shards, {Kind::original}));
  std::erase_if(paths, [](const fs::path& path) { return !fs::exists(path); });
  return paths;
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

std::uint64_t identity(const ShardIndex& index) {
  return Digest().add(index.lists_digest).add(index.class_count).add_all(index.shards).value();
}

/// The root decides, so that ranks cannot disagree about what is there. Collective.
ShardIndex find_or_pack(const SplitLocation& location, int side, const Communicator& group) {
  // A later attempt follows packing, or another job's replacing the index between two ranks' reads.
  for (int attempt = 0; attempt < 5; ++attempt) {
    std::optional<ShardIndex> index;
    std::string chosen;
    group.on_root([&] {
      for (const auto& path : candidates(location, side)) {
        index = read_index(path);
        if (is_current(location, *index, side > 0)) {
          chosen = path.filename();
          return;
        }
        log::info("The lists or files of {} {} have changed since {} was packed", location.dataset, location.split,
                  path);
        index.reset();
      }
      require_lists(location, side);
    });
    chosen = group.broadcast(chosen);
    if (chosen.empty()) {
      pack_split(location, storage_to_pack(location, side), group);
      ::malloc_trim(0);  // What packing freed would otherwise stay with the rank for the whole job.
      continue;
    }
    group.together([&] {
      if (!index) index = read_index(location.shards / chosen);
    });
    auto roots_identity = identity(*index);
    group.broadcast(std::as_writable_bytes(std::span(&roots_identity, 1)));
    if (!group.any(roots_identity != identity(*index))) return std::move(*index);
  }
  throw Error("{} keeps changing; jobs with different lists or files need different --shard_root folders",
              location.shards);
}

/// The lists, if they are there and the request needs nothing else. Collective.
std::optional<ShardIndex> from_lists_alone(const SplitLocation& location, int side, const Communicator& group) {
  if (side > 0 || !group.any(has_lists(location.lists))) return std::nullopt;
  std::optional<ShardIndex> index;
  group.together([&] { index = location.read_lists(); });
  if (group.any(index->lists.truth_kind == TruthKind::masks)) return std::nullopt;
  return index;
}

std::vector<std::int64_t> proxy_images(const Split::Contents& contents) {
  const auto& lists = contents.index.lists;
  auto drawn = draw_proxy(lists.labels);
  if (!lists.proxy.empty() && lists.proxy != drawn) return lists.proxy;
  log::warn("the proxy set of {} is a seeded tenth of each class, not the official one", contents.dataset);
  return drawn;
}

}  // namespace

Split open_split(const DataOptions& options, const SplitRequest& request, const Communicator& group) {
  const auto patient = group.with_timeout(0);  // Ranks wait for each other's packing, which can take hours.
  std::optional<SplitLocation> location;
  patient.together([&] { location.emplace(options, request.name); });
  if (request.name == "train") derive_train_lists(options, patient);
  const auto contents = std::make_shared<Split::Contents>(location->dataset, request.name);
  auto listed = from_lists_alone(*location, request.side, patient);
  contents->index = listed ? std::move(*listed) : find_or_pack(*location, request.side, patient);

  patient.together([&] {
    using State = SplitOrigin::Source::State;
    const auto state = [](bool is_needed, bool is_there) {
      if (!is_needed) return State::unused;
      return is_there ? State::checked : State::gone;
    };
    auto& index = contents->index;
    const bool has_archives = !location->archives().empty();
    const bool has_masks = index.lists.truth_kind == TruthKind::masks;
    contents->origin = location->origin();
    contents->origin.lists.state = state(true, has_lists(location->lists));
    contents->origin.images.state = state(request.side > 0, has_archives || fs::exists(location->images));
    contents->origin.masks.state = state(has_masks, has_archives || fs::exists(location->masks));
    contents->origin.shards.state = state(!index.shards.empty(), true);
    if (has_lists(location->lists))
      index.class_names = read_class_names(location->lists.parent_path(), index.class_count);
  });
  const auto& index = contents->index;
  const bool is_staged = !options.stage_root.empty() && request.side > 0;
  const auto folder = is_staged ? stage_shards(*location, index, patient) : location->shards;
  patient.together([&] {
    for (std::int64_t shard = 0; shard < std::ssize(index.shards); ++shard) {
      if (!contents->readers.emplace_back(index, shard, folder).has_expected_seal()) {
        throw InputError("{} is truncated or damaged; {}", location->shards / index.shard_name(shard), damage_remedy);
      }
    }
  });
  const Split split(contents);
  return request.proxy ? split.select(proxy_images(*contents)) : split;
}

}  // namespace wsol
