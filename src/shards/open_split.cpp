#include <algorithm>
#include <array>
#include <optional>

#include "current_index.hpp"
#include "shard_format.hpp"
#include "split_contents.hpp"
#include "wsol/core/checksum.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/images/image.hpp"
#include "wsol/shards/maintenance.hpp"

namespace wsol {
namespace {

/// The lists, if they are there and the request needs nothing else. Collective.
std::optional<ShardIndex> from_lists_alone(const SplitLocation& location, int side, const Communicator& group) {
  if (side > 0 || !group.any(has_lists(location.lists))) return std::nullopt;
  std::optional<ShardIndex> index;
  group.together([&] { index = location.read_lists(); });
  if (group.any(index->lists.has_mask_files())) return std::nullopt;
  return index;
}

std::vector<std::int64_t> proxy_images(const Split::Contents& contents) {
  const auto& lists = contents.index.lists;
  auto drawn = draw_proxy(lists.labels);
  if (!lists.proxy.empty() && lists.proxy != drawn) return lists.proxy;
  log::warn("the proxy set of {} is a seeded tenth of each class, not the official one", contents.location.dataset);
  return drawn;
}

void open_shards(Split::Contents& contents, ComparedIndex packed, bool is_staged, const Communicator& group) {
  const auto& location = contents.location;
  const auto& index = contents.index = std::move(packed.index);
  contents.origin = packed.comparison.origin(location);
  const auto folder = is_staged ? stage_shards(location, index, group) : location.shards;
  group.together([&] {
    for (std::int64_t shard = 0; shard < std::ssize(index.shards); ++shard) {
      if (!contents.readers.emplace_back(index, shard, folder).has_expected_seal()) {
        throw InputError("{} is truncated or damaged; {}", location.shards / index.shard_name(shard), damage_remedy);
      }
    }
  });
}

/// Reads every file once, for the checksums and sizes that an index would have.
void open_files(Split::Contents& contents, bool with_images) {
  const auto& location = contents.location;
  auto& index = contents.index = location.read_lists();
  auto& lists = index.lists;
  const bool with_masks = lists.has_binary_masks();
  std::vector<std::string> class_runs(lists.class_masks.size());
  index.storage.kind = with_images ? Storage::Kind::original : Storage::Kind::truth;
  index.images_per_shard = lists.size();
  index.image_checksums.resize(with_images ? lists.size() : 0);
  index.mask_checksums.resize(with_masks ? lists.size() : 0);
  const auto& files = contents.files.emplace(location, index, std::array<std::int64_t, 1>{0});
  parallel_for(lists.size(), location.options.worker_threads(), [&](std::int64_t image, int /*worker*/) {
    FileFaults faults;
    if (with_masks) {
      const auto mask = files.read_mask(lists, image, faults);
      index.mask_checksums[image] = checksum(std::as_bytes(std::span(mask)));
    }
    if (!class_runs.empty()) class_runs[image] = files.read_class_runs(lists, image, faults);
    if (with_images) {
      noting_fault(faults, [&] {
        const auto bytes = files.read(FileKind::image, lists.ids[image]);
        index.image_checksums[image] = checksum(bytes);
        lists.sizes[image] = read_image_size(bytes, files.origin(FileKind::image, lists.ids[image]));
      });
    }
    if (faults.empty()) return;
    const bool is_unclear = faults.front().kind == FileFault::Kind::unclear_mask;
    throw InputError("{}. {}", faults.front().message, is_unclear ? mask_rule_remedy : location.image_advice());
  });
  for (const auto& runs : class_runs) index.class_runs.push_back(runs);
  if (with_images) contents.origin.images.state = Comparison::State::checked;
  if (lists.has_mask_files()) contents.origin.masks.state = Comparison::State::checked;
}

Split make_split(const DataOptions& options, const SplitRequest& request, bool may_write, const Communicator& ranks) {
  const auto group = ranks.with_timeout(0);  // Ranks wait for each other's packing, which can take hours.
  std::shared_ptr<Split::Contents> contents;
  group.together([&] { contents = std::make_shared<Split::Contents>(SplitLocation(options, request.name)); });
  const auto& location = contents->location;
  contents->origin = location.origin();
  contents->origin.lists.state = Comparison::State::checked;
  if (auto listed = from_lists_alone(location, request.side, group)) {
    contents->index = std::move(*listed);
  } else if (may_write) {
    const bool is_staged = !options.stage_root.empty() && request.side > 0;
    open_shards(*contents, find_or_pack(location, request.side, group), is_staged, group);
  } else if (auto current = inspect(location, request.side, group).current) {
    open_shards(*contents, std::move(*current), false, group);
  } else {
    group.together([&] { open_files(*contents, request.side > 0); });
  }
  contents->origin.mask_rule = contents->index.mask_rule;
  const Split split(contents);
  return request.proxy ? split.select(proxy_images(*contents)) : split;
}

}  // namespace

Split open_split(const DataOptions& options, const SplitRequest& request, const Communicator& group) {
  if (request.name == "train") derive_train_lists(options, group.with_timeout(0));
  return make_split(options, request, true, group);
}

Split read_split(const DataOptions& options, const SplitRequest& request, const Communicator& group) {
  return make_split(options, request, false, group);
}

bool has_split(const DataOptions& options, const std::string& name) {
  const SplitLocation location(options, name);
  return has_lists(location.lists) || (!location.is_removed() && !find_indexes(location.shards).empty());
}

}  // namespace wsol
