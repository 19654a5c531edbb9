#include "wsol/lists/listed_split.hpp"

#include <algorithm>
#include <set>

#include "wsol/core/limits.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/lists/benchmark.hpp"
#include "wsol/lists/folders.hpp"

namespace wsol {
namespace {

constexpr std::int64_t max_class_names_bytes = std::int64_t{64} << 20;

/// The name of the folder that holds the image, or "".
std::string_view folder_of(std::string_view id) {
  const auto slash = id.rfind('/');
  if (slash == std::string_view::npos) return "";
  const auto folders = id.substr(0, slash);
  const auto earlier_slash = folders.rfind('/');
  return earlier_slash == std::string_view::npos ? folders : folders.substr(earlier_slash + 1);
}

std::vector<std::string> names_of_class_folders(const fs::path& dataset_folder, int class_count) {
  std::vector<std::string> names(class_count);
  for (const char* split : split_names) {
    if (!has_lists(dataset_folder / split)) continue;
    for (DelimitedFile file(dataset_folder / split / "class_labels.txt", "id,label"); file.next();) {
      if (file.field_count() > 2) return {};
      const auto label = parse_number(file.field(1));
      if (!label || *label < 0 || *label >= class_count) continue;
      auto& name = names[static_cast<int>(*label)];
      if (name.empty()) name = folder_of(file.field(0));
      if (name.empty() || name != folder_of(file.field(0))) return {};
    }
  }
  const std::set<std::string> distinct(names.begin(), names.end());
  if (distinct.size() < names.size() || distinct.contains("")) return {};
  return names;
}

void refuse_training_images(const fs::path& dataset_folder, const StringTable& test_ids) {
  if (!has_lists(dataset_folder / "train")) return;
  const StringLookup in_test(test_ids);
  for (DelimitedFile file(dataset_folder / "train/image_ids.txt", "id"); file.next();) {
    if (!in_test.find(file.field(0))) continue;
    throw file.fault(
        fmt::format("{} is also in {}; no image that is trained on may be scored as test, so take it out "
                    "of one list",
                    file.field(0), dataset_folder / "test/image_ids.txt"));
  }
}

}  // namespace

std::vector<std::string> read_class_names(const fs::path& dataset_folder, int class_count) {
  const auto path = dataset_folder / class_names_file;
  if (!fs::exists(path)) {
    if (find_benchmark(dataset_folder.filename().string()) != nullptr) return {};
    return names_of_class_folders(dataset_folder, class_count);
  }
  auto names = split_words(read_text(path, max_class_names_bytes), "\r\n");
  if (std::ssize(names) < class_count) {
    log::warn("{} names {} classes, but the labels are of {}; it is not used", path, names.size(), class_count);
    return {};
  }
  names.resize(class_count);
  return names;
}

bool is_official_split(const std::string& dataset, const std::string& split, std::uint64_t unordered_digest) {
  const auto* benchmark = find_benchmark(dataset);
  return benchmark != nullptr && benchmark->digests.contains(split) && benchmark->digests.at(split) == unordered_digest;
}

void check_split_name(const std::string& split) {
  if (std::ranges::count(split_names, split) == 0) {
    throw InputError("unknown split '{}'; expected train, val or test", split);
  }
}

ListedSplit read_listed_split(const fs::path& metadata_root, const std::string& dataset, const std::string& split) {
  check_split_name(split);
  const auto* benchmark = find_benchmark(dataset);
  const auto folder = dataset_folder(metadata_root, benchmark != nullptr ? benchmark->name : dataset);
  ListedSplit listed{.dataset = benchmark != nullptr ? benchmark->name : folder.filename().string()};
  // A dataset of one's own may have no truth at all in val or test, but not for only some images.
  const auto truth = folder / split / "localization.txt";
  const bool needs_truth = split != "train" && (benchmark != nullptr || (fs::exists(truth) && !fs::is_empty(truth)));
  listed.lists = read_lists(folder / split, benchmark != nullptr ? benchmark->class_count : max_classes, needs_truth);
  listed.class_count = benchmark != nullptr ? benchmark->class_count : count_listed_classes(folder);
  listed.class_names = read_class_names(folder, listed.class_count);
  listed.is_official =
      benchmark != nullptr && is_official_split(listed.dataset, split, listed.lists.unordered_digest());
  if (split == "test" && !listed.is_official) refuse_training_images(folder, listed.lists.ids);
  return listed;
}

}  // namespace wsol
