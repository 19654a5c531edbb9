#include "class_folders.hpp"

#include <algorithm>
#include <set>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

/// What file managers and notebooks leave about.
bool is_hidden(const fs::path& path) {
  return path.filename().native().starts_with('.') || path.filename() == "__MACOSX";
}

std::vector<fs::path> folders_in(const fs::path& folder) {
  std::vector<fs::path> folders;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory() && !is_hidden(entry)) folders.push_back(entry);
  }
  std::ranges::sort(folders);
  return folders;
}

void add_classes(const fs::path& root, const fs::path& folder, ImagesByClass& classes) {
  static const std::set<std::string> endings{".jpg", ".jpeg", ".png", ".gif", ".bmp", ".webp", ".tif", ".tiff"};
  for (const auto& class_folder : folders_in(folder)) {
    std::vector<std::string> ids;
    for (fs::recursive_directory_iterator entry(class_folder), end; entry != end; ++entry) {
      if (is_hidden(*entry)) {
        entry.disable_recursion_pending();
      } else if (endings.contains(lowercase(entry->path().extension().native())) && !entry->is_directory()) {
        const auto& id = ids.emplace_back(entry->path().lexically_relative(root));
        if (id.find_first_of("\"\r\n") != std::string::npos || trim(id) != id) {
          throw InputError("{} cannot be listed; rename it without quotes, line breaks or leading spaces",
                           entry->path());
        }
      }
    }
    std::ranges::sort(ids);
    for (auto& id : ids) classes[class_folder.filename()].push_back(std::move(id));
  }
}

}  // namespace

std::map<std::string, ImagesByClass> find_class_folders(const fs::path& root) {
  static const std::map<std::string, std::string> split_of_folder{
      {"train", "train"}, {"val", "val"}, {"valid", "val"}, {"validation", "val"}, {"test", "test"}};
  if (!fs::is_directory(root)) throw InputError("there is no folder {}; check --data_root and --dataset", root);
  std::map<std::string, ImagesByClass> splits;
  for (const auto& folder : folders_in(root)) {
    const auto split = split_of_folder.find(lowercase(folder.filename().native()));
    if (split != split_of_folder.end()) add_classes(root, folder, splits[split->second]);
  }
  std::erase_if(splits, [](const auto& split) { return split.second.empty(); });
  if (splits.empty()) add_classes(root, root, splits["train"]);
  if (splits.begin()->second.empty()) throw InputError("{} holds no images as CLASS/IMAGE or SPLIT/CLASS/IMAGE", root);
  return splits;
}

}  // namespace wsol
