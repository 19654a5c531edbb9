#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "commands.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/random.hpp"
#include "wsol/core/text.hpp"
#include "wsol/lists/benchmark.hpp"
#include "wsol/shards/pictures.hpp"
#include "wsol/shards/shards.hpp"

namespace wsol {
namespace {

/// "3", or "3-9".
std::string format_range(const std::vector<int>& values) {
  const auto [lowest, highest] = std::ranges::minmax(values);
  return lowest == highest ? fmt::to_string(lowest) : fmt::format("{}-{}", lowest, highest);
}

std::string describe_sizes(const std::vector<ImageSize>& sizes) {
  std::vector<int> widths;
  std::vector<int> heights;
  for (const auto& [width, height] : sizes) {
    if (width == 0) return "not listed";
    widths.push_back(width);
    heights.push_back(height);
  }
  return format_range(widths) + " x " + format_range(heights);
}

std::string describe_truth(const SplitLists& lists) {
  if (lists.truth_kind == TruthKind::boxes) {
    return fmt::format("{} boxes{}", lists.boxes.size(), lists.has_class_masks() ? ", class masks" : "");
  }
  if (lists.has_class_masks()) return "class masks";
  return lists.truth_kind == TruthKind::masks ? fmt::format("{} masks", lists.mask_paths.size() - lists.size())
                                              : "none";
}

std::string describe_shards(const ShardIndex& index, const fs::path& folder) {
  double bytes = 0;
  for (std::int64_t shard = 0; shard < std::ssize(index.shards); ++shard) {
    std::error_code absent;
    bytes += static_cast<double>(fs::file_size(folder / index.shard_name(shard), absent));
    if (absent) return index.storage.name() + " (incomplete)";
  }
  return fmt::format("{} {} ({})", index.shards.size(), index.storage.name(), format_bytes(bytes));
}

/// Packs nothing.
std::vector<std::string> describe_split(const DataOptions& data, const std::string& dataset, const std::string& split) {
  const auto* benchmark = find_benchmark(dataset);
  const auto lists_folder = dataset_folder(data.metadata_root, dataset) / split;
  const auto shard_folder = dataset_folder(data.shard_root, dataset) / split;
  if (!has_split(data, split))
    throw InputError("{} has no {} split: there are no lists in {}", dataset, split, lists_folder);
  const bool is_listed = has_lists(lists_folder);
  SplitLists lists;
  if (is_listed)
    lists = read_lists(lists_folder, benchmark != nullptr ? benchmark->class_count : max_classes, split != "train");
  const auto listed_digest = lists.digest();
  auto content = lists.unordered_digest();
  std::vector<std::string> shards;
  for (const auto& path : find_indexes(shard_folder)) {
    auto index = read_index(path);
    const bool is_stale = is_listed && index.lists_digest != listed_digest;
    shards.push_back(describe_shards(index, shard_folder) + (is_stale ? " of earlier lists" : ""));
    if (is_stale || (lists.size() > 0 && index.storage.kind == Storage::Kind::truth)) continue;
    lists = std::move(index.lists);
    content = index.unordered_digest;
  }
  std::map<int, int> counts;
  for (const int label : lists.has_several_classes() ? lists.all_labels : lists.labels) ++counts[label];
  std::vector<int> class_sizes;
  class_sizes.reserve(counts.size());
  for (const auto& [label, count] : counts) class_sizes.push_back(count);
  std::string official = "no";
  if (benchmark != nullptr && !benchmark->digests.contains(split)) official = "unchecked";
  if (official == "no" && benchmark != nullptr && benchmark->digests.at(split) == content) official = "yes";
  return {split,
          fmt::to_string(lists.size()),
          fmt::to_string(counts.size()),
          format_range(class_sizes),
          describe_sizes(lists.sizes),
          describe_truth(lists),
          official,
          shards.empty() ? "not packed" : fmt::format("{}", fmt::join(shards, ", "))};
}

/// A file that is there may be replaced only if it is an earlier sheet, and none of the dataset's.
void refuse_other_file(const fs::path& path, const DataOptions& data) {
  if (!fs::exists(path)) return;
  const auto dataset = canonical_dataset_name(data);
  const auto target = fs::canonical(path);
  for (const auto& root : {data.data_root, data.mask_root.empty() ? data.data_root : data.mask_root}) {
    const auto folder = dataset_folder(root, dataset);
    if (fs::exists(folder) && is_contained(target.lexically_relative(fs::canonical(folder)).native())) {
      throw InputError("--contact_sheet {} would replace a file in {}; choose another name", path, folder);
    }
  }
  bool is_sheet = false;
  try {
    check_file_size(path, max_image_bytes);
    is_sheet = is_size_of_contact_sheet(read_image_size(read_file(path), path.string()), map_side);
  } catch (const InputError&) {
    is_sheet = false;  // It is not even an image.
  }
  if (!is_sheet)
    throw InputError("--contact_sheet {} would replace a file that is no contact sheet; choose another name", path);
}

void write_contact_sheet(const Split& split, int images, const fs::path& path) {
  constexpr std::size_t caption_letters = 33;
  const auto count = std::min<std::int64_t>(images, split.size());
  const auto names = class_names_to_show(split);
  std::vector<Picture> pictures;
  std::vector<std::string> captions;
  auto drawn = RandomStream(0, "contact sheet").permutation(split.size());
  drawn.resize(count);
  std::ranges::sort(drawn);
  for (const auto image : drawn) {
    draw_truth(pictures.emplace_back(read_picture(split, image, map_side, map_side)), split, image);
    const auto id = split.id(image);
    std::string name;
    for (const int label : split.labels(image)) name += (name.empty() ? "" : ",") + names.at(label);
    name = name.substr(0, caption_letters - 8);
    captions.push_back(
        fmt::format("{}: {}", name, id.substr(id.size() - std::min(id.size(), caption_letters - name.size()))));
  }
  write_file(path, contact_sheet(pictures, captions, 6, path.extension(), {map_side, map_side}));
  log::info("Drew {} images of {} with their truth in {}", count, split.name(), path);
}

}  // namespace

void info_command(Invocation& call) {
  fs::path sheet;
  int sheet_images = 24;
  call.flags.add("contact_sheet", &sheet,
                 "draw images of --split, or else of the last split, with their truth in this .png or .jpg");
  call.flags.add("sheet_images", &sheet_images, "how many, drawn at random").range(1, 1000);
  if (!call.parse()) return;
  const auto splits = call.splits();
  call.world.on_root([&] {
    if (!sheet.empty()) refuse_other_file(sheet, call.data);
    const auto dataset = canonical_dataset_name(call.data);
    std::vector<std::vector<std::string>> rows{
        {"split", "images", "classes", "per class", "image size", "truth", "official", "shards"}};
    for (const auto& split : splits) rows.push_back(describe_split(call.data, dataset, split));
    log::info("{}\n{}", dataset, format_table(rows));
  });
  if (sheet.empty()) return;
  const auto split = read_split(call.data, {splits.back(), map_side}, call.world);
  call.world.on_root([&] { write_contact_sheet(split, sheet_images, sheet); });
}

}  // namespace wsol
