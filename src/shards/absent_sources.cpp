#include "absent_sources.hpp"

#include <algorithm>

#include "stamps.hpp"
#include "wsol/core/log.hpp"

namespace wsol {
namespace {

struct AbsentSource {
  const char* name;
  const char* flag;
  fs::path folder;      ///< Where it was looked for.
  fs::path given_root;  ///< Empty if the flag is at its default.
  fs::path earlier_root;
};

/// `root`, or nothing if it is the default.
fs::path unless_default(const fs::path& root, const fs::path& default_root) {
  return root == canonical_root(default_root) ? "" : root;
}

void judge(const SplitLocation& location, const AbsentSource& source, const std::function<bool()>& is_still_there) {
  if (source.given_root.empty() || source.given_root == source.earlier_root) return;
  if (!source.earlier_root.empty() && is_still_there()) {
    throw InputError(
        "the {0} of {1} {2} are not in {3}, and its shards were packed from those under {4}, which are still there; "
        "correct {5}, or leave it out to use the shards alone",
        source.name, location.dataset, location.split, source.folder, source.earlier_root, source.flag);
  }
  log::warn("the {} of {} {} are not in {}, so its shards cannot be compared with them; check {}", source.name,
            location.dataset, location.split, source.folder, source.flag);
}

}  // namespace

void refuse_mistaken_roots(const SplitLocation& location, const ShardIndex& index, const Comparison& comparison) {
  using State = Comparison::State;
  const DataOptions defaults;
  const auto now = location.roots();
  const auto& then = index.roots;
  const auto earlier = [&] {
    auto options = location.options;
    options.dataset_name = location.dataset;
    options.metadata_root = then.metadata_root;
    options.data_root = then.data_root;
    options.mask_root = then.mask_root;
    return SplitLocation(options, location.split);
  };
  const auto has_files = [&](FileKind kind) {
    return std::ranges::max(stamp_shards(earlier(), index, kind, {})) > empty_stamp;
  };
  const auto given_data_root = unless_default(now.data_root, defaults.data_root);

  if (comparison.lists == State::gone) {
    const auto given = unless_default(now.metadata_root, defaults.metadata_root);
    judge(location, {"lists", "--metadata_root", location.lists, given, then.metadata_root},
          [&] { return has_lists(earlier().lists) || earlier().is_removed(); });
  }
  if (comparison.images == State::gone) {
    judge(location, {"images", "--data_root", location.images, given_data_root, then.data_root},
          [&] { return has_files(FileKind::image); });
  }
  if (comparison.masks == State::gone) {
    AbsentSource masks{"masks", "--mask_root", location.masks, now.mask_root, then.mask_root};
    if (then.mask_root.empty()) masks.earlier_root = then.data_root;
    if (then.mask_root.empty() && now.mask_root.empty()) {
      masks.flag = "--data_root";
      masks.given_root = given_data_root;
    }
    judge(location, masks, [&] { return has_files(FileKind::mask); });
  }
}

}  // namespace wsol
