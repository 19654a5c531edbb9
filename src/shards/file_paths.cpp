#include "file_paths.hpp"

#include <algorithm>

#include "wsol/core/delimited.hpp"

namespace wsol {
namespace {

constexpr std::string_view v2_prefix = "val2/";

}  // namespace

bool is_present(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

bool is_file(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable);
}

std::string_view archive_named_in(std::string_view path) {
  for (auto slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
    const auto start = path.substr(0, slash);
    if (std::ranges::any_of(archive_endings, [&](const char* ending) { return start.ends_with(ending); })) return start;
  }
  return {};
}

std::vector<std::string_view> listed_files(const ShardIndex& index, std::int64_t shard, FileKind kind) {
  const auto& lists = index.lists;
  const auto [first, end] = index.images_of(shard);
  std::vector<std::string_view> paths;
  if (kind == FileKind::image && index.storage.kind != Storage::Kind::truth) {
    for (auto image = first; image < end; ++image) paths.push_back(lists.ids[image]);
  }
  if (kind == FileKind::mask && lists.truth_kind == TruthKind::masks) {
    for (auto item = lists.truth_of(first).first; item < lists.truth_of(end - 1).second; ++item) {
      if (!lists.mask_paths[item].empty()) paths.push_back(lists.mask_paths[item]);
    }
  }
  for (auto image = first; kind == FileKind::mask && lists.has_class_masks() && image < end; ++image) {
    paths.push_back(lists.class_masks[image]);
  }
  return paths;
}

FilePaths::FilePaths(const SplitLocation& location) : location_(location) {
  if (location.dataset == "ILSVRC" && location.split == "test") find_sorted_images();
  if (location.dataset != "ILSVRC" || location.split != "val") return;
  mapping_file_ = location.lists / "mapping.txt";
  if (!is_present(mapping_file_)) return;
  for (DelimitedFile file(mapping_file_, "old name,new name"); file.next();) {
    file.expect_fields(2, 2);
    const auto id = fmt::format("{}{}", v2_prefix, file.path_field(0));
    const auto new_name = fmt::format("{}{}", v2_prefix, file.path_field(1));
    new_name_of_[id] = new_name;
    id_of_[new_name] = id;
  }
}

void FilePaths::find_sorted_images() {
  const auto val = location_.images / "val";
  for (const auto& name : folder_names(val)) {
    std::error_code unreadable;
    for (const fs::path& image : fs::directory_iterator(val / name, unreadable)) {
      sorted_path_of_["val/" + image.filename().native()] = image;
    }
  }
}

std::string FilePaths::in_folder(FileKind kind, std::string_view path) const {
  auto plain = fmt::format("{}/{}", folder(kind).native(), path);  // Not as a path, which is slow to take apart.
  if (const auto sorted = sorted_path_of_.find(path); sorted != sorted_path_of_.end() && !is_present(plain)) {
    return sorted->second;
  }
  if (mapping_file_.empty() || !path.starts_with(v2_prefix)) return plain;
  std::vector<std::string_view> names{path};
  if (const auto renamed = new_name_of_.find(path); renamed != new_name_of_.end()) names.push_back(renamed->second);
  for (const auto name : names) {
    for (const char* top : {"val2", "imagenetv2-threshold0.7", "imagenetv2-threshold0.7-format-val"}) {
      const auto candidate = location_.images / top / name.substr(v2_prefix.size());
      if (is_present(candidate)) return candidate;
    }
  }
  return plain;
}

std::string FilePaths::as_listed(const std::string& name) const {
  const auto found = id_of_.find(name);
  return found == id_of_.end() ? name : found->second;
}

std::string FilePaths::advice() const {
  if (mapping_file_.empty() || !new_name_of_.empty()) return location_.image_advice();
  return fmt::format(
      "The release of ImageNetV2 with hashed file names needs {}, which wsol_data fetch gets; do not "
      "rename its files. {}",
      mapping_file_, location_.image_advice());
}

}  // namespace wsol
