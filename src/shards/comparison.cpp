#include "comparison.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "absent_sources.hpp"
#include "file_comparison.hpp"
#include "sharing.hpp"
#include "stamps.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/lists/listed_split.hpp"

namespace wsol {
namespace {

using State = Comparison::State;

/// Each question to the file system is put by one rank, which tells the others, so that they cannot disagree about what
/// is there. Every member function is collective.
class Comparer {
 public:
  Comparer(const SplitLocation& location, ShardIndex& index, const Communicator& group)
      : location_(location), index_(index), group_(group) {}

  Comparison compare(bool with_images, Depth depth) && {
    compare_lists();
    find_missing_shards();
    if (with_images && index_.storage.kind != Storage::Kind::truth)
      result_.images = compare_all(FileKind::image, depth);
    if (index_.lists.has_binary_masks()) result_.masks = compare_masks(depth);
    if (index_.lists.has_class_masks()) result_.masks = compare_all(FileKind::mask, depth);
    group_.on_root([&] { refuse_mistaken_roots(location_, index_, result_); });
    note_roots();
    return std::move(result_);
  }

 private:
  template <typename Work>
  auto ask_root(Work work) const {
    decltype(work()) value{};
    group_.on_root([&] { value = work(); });
    return from_root(std::move(value), group_);
  }

  template <typename Value>
  void refresh(Value& stored, Value now) {
    if (stored != now) result_.is_index_refreshed = true;
    stored = std::move(now);
  }

  void compare_lists() {
    result_.lists = ask_root([&] { return has_lists(location_.lists); }) ? State::checked : State::gone;
    if (result_.lists == State::gone) return;
    const auto files_digest = ask_root([&] { return location_.list_files_digest(); });
    const auto names_digest = ask_root([&] { return location_.class_names_digest(); });
    if (files_digest == index_.list_files_digest && names_digest == index_.class_names_digest) return;

    std::string names;
    result_.lists_differ = ask_root([&] {
      if (files_digest == index_.list_files_digest) {
        names = fmt::to_string(fmt::join(read_class_names(location_.lists.parent_path(), index_.class_count), "\n"));
        return false;
      }
      const auto now = location_.read_lists();  // They may only have been saved differently.
      names = fmt::to_string(fmt::join(now.class_names, "\n"));
      return now.lists_digest != index_.lists_digest || now.class_count != index_.class_count;
    });
    if (result_.lists_differ) return;
    refresh(index_.list_files_digest, files_digest);
    refresh(index_.class_names_digest, names_digest);
    refresh(index_.class_names, split_words(group_.broadcast(names), "\n"));
  }

  State compare_masks(Depth depth) {
    MaskRule rule;
    group_.together([&] { rule = location_.mask_rule(index_.mask_rule); });
    if (group_.any(rule != index_.mask_rule)) {
      const auto flags = [](const MaskRule& each) {
        return fmt::format("--mask_foreground '{}' --mask_ignore '{}'", fmt::join(each.foreground, " "),
                           fmt::join(each.ignored, " "));
      };
      outdate_all(fmt::format("the masks were packed with {}, not {}", flags(index_.mask_rule), flags(rule)));
      return State::checked;
    }
    const auto state = compare_all(FileKind::mask, depth);
    if (state == State::checked && result_.differences.empty()) refresh(index_.masks_not_binary, {});
    if (state == State::gone && rule.is_default() && std::ranges::count(index_.masks_not_binary, 1) > 0) {
      outdate_all("masks that are not binary were packed without --mask_foreground, and need packing again");
    }
    return state;
  }

  void outdate_all(std::string reason) {
    for (const auto shard : all_shards(index_)) result_.outdated_shards.insert(shard);
    result_.differences.push_back({std::move(reason)});
  }

  State compare_all(FileKind kind, Depth depth) {
    const auto stored = kind == FileKind::image ? &SourceStamps::images : &SourceStamps::masks;
    const auto stamps = stamp_shards(location_, index_, kind, group_);
    if (std::ranges::max(stamps) <= empty_stamp) {
      return std::ranges::count(stamps, absent_stamp) > 0 ? State::gone : State::checked;
    }
    std::vector<std::int64_t> doubtful;
    bool is_any_file_found = false;
    for (std::int64_t shard = 0; shard < std::ssize(stamps); ++shard) {
      const bool is_same = stamps[shard] != absent_stamp && stamps[shard] == index_.stamps[shard].*stored;
      if (!is_same || depth == Depth::every_byte) {
        doubtful.push_back(shard);
      } else if (stamps[shard] != empty_stamp) {
        is_any_file_found = true;
      }
    }
    if (doubtful.empty()) return State::checked;

    log::info("Comparing {} of the {} shards of {} {} with their {}", doubtful.size(), stamps.size(), location_.dataset,
              location_.split, kind == FileKind::image ? "images" : "masks");
    auto found = compare_files(location_, index_, kind, doubtful, group_);
    if (!is_any_file_found && !found.is_any_file_found) return State::gone;  // The archives hold only other files.
    for (const auto shard : doubtful) {
      if (!found.outdated_shards.contains(shard)) refresh(index_.stamps[shard].*stored, stamps[shard]);
    }
    result_.outdated_shards.merge(found.outdated_shards);
    result_.differences = join_faults({result_.differences, found.differences});
    return State::checked;
  }

  void find_missing_shards() {
    const auto missing = ask_root([&] {
      std::vector<std::int64_t> shards;
      for (std::int64_t shard = 0; shard < std::ssize(index_.shards); ++shard) {
        if (!fs::exists(location_.shards / index_.shard_name(shard))) shards.push_back(shard);
      }
      return shards;
    });
    result_.outdated_shards.insert(missing.begin(), missing.end());
  }

  /// Only the root writes the index, so only its roots count.
  void note_roots() {
    group_.on_root([&] {
      const auto now = location_.roots();
      auto& roots = index_.roots;
      if (result_.lists == State::checked) refresh(roots.metadata_root, now.metadata_root);
      if (result_.masks == State::checked) refresh(roots.mask_root, now.mask_root);
      if (result_.images == State::checked || (result_.masks == State::checked && now.mask_root.empty()))
        refresh(roots.data_root, now.data_root);
    });
  }

  const SplitLocation& location_;
  ShardIndex& index_;
  const Communicator& group_;
  Comparison result_;
};

}  // namespace

SplitOrigin Comparison::origin(const SplitLocation& location) const {
  auto origin = location.origin();
  origin.lists.state = lists;
  origin.images.state = images;
  origin.masks.state = masks;
  origin.shards.state = State::checked;
  return origin;
}

Comparison compare_with_sources(const SplitLocation& location, ShardIndex& index, bool with_images, Depth depth,
                                const Communicator& group) {
  return Comparer(location, index, group).compare(with_images, depth);
}

}  // namespace wsol
