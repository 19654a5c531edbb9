#include <algorithm>
#include <optional>

#include "current_index.hpp"
#include "shard_format.hpp"
#include "split_contents.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"
#include "wsol/shards/maintenance.hpp"

namespace wsol {
namespace {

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

void note_masks(Split::Contents& contents) {
  const auto& index = contents.index;
  contents.origin.mask_rule = index.mask_rule;
  const auto first = std::ranges::find(index.masks_not_binary, 1);
  if (!index.mask_rule.is_default() || first == index.masks_not_binary.end()) return;
  contents.origin.masks_not_binary = std::ranges::count(index.masks_not_binary, 1);
  log::warn(
      "the masks of {} of the {} images of {} {} are not binary, the first being {}. Whatever is not 0 in 8-bit grey "
      "counts as foreground; for a trimap or a map of labels, pass --mask_foreground and --mask_ignore",
      contents.origin.masks_not_binary, index.lists.size(), contents.dataset, contents.name,
      index.lists.ids[first - index.masks_not_binary.begin()]);
}

Split open_to_depth(const DataOptions& options, const SplitRequest& request, Depth depth, const Communicator& group) {
  const auto patient = group.with_timeout(0);  // Ranks wait for each other's packing, which can take hours.
  std::optional<SplitLocation> location;
  patient.together([&] { location.emplace(options, request.name); });
  if (request.name == "train") derive_train_lists(options, patient);
  const auto contents = std::make_shared<Split::Contents>(location->dataset, request.name);
  if (auto listed = from_lists_alone(*location, request.side, patient)) {
    contents->index = std::move(*listed);
    contents->origin = location->origin();
    contents->origin.lists.state = Comparison::State::checked;
  } else {
    auto packed = find_or_pack(*location, request.side, depth, patient);
    contents->index = std::move(packed.index);
    contents->origin = packed.comparison.origin(*location);
    note_masks(*contents);
  }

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

}  // namespace

Split open_split(const DataOptions& options, const SplitRequest& request, const Communicator& group) {
  return open_to_depth(options, request, Depth::quick, group);
}

Split update_shards(const DataOptions& options, const SplitRequest& request, const Communicator& group) {
  return open_to_depth(options, request, Depth::every_file, group);
}

}  // namespace wsol
