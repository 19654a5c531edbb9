#include "names.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "wsol/core/text.hpp"

namespace wsol {
namespace {

std::vector<std::string> words_of_name(std::string_view name) { return split_words(lowercase(name), " _-.0123456789"); }

/// `ancestors` keeps a link to a folder above from being followed for ever.
void add_files(const fs::path& folder, const std::string& prefix, std::set<fs::path> ancestors,
               std::vector<std::string>& files) {
  if (!ancestors.insert(fs::canonical(folder)).second) return;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const auto name = entry.path().filename().string();
    if (name.starts_with('.') || name == "__MACOSX" || name == "@eaDir") continue;
    std::error_code broken_link;
    if (entry.is_directory(broken_link)) {
      add_files(entry, prefix + name + '/', ancestors, files);
    } else {
      files.push_back(prefix + name);
    }
  }
}

}  // namespace

bool has_image_extension(const fs::path& path) {
  static const std::set<std::string> endings{".jpg", ".jpeg", ".jfif", ".png", ".gif",
                                             ".bmp", ".webp", ".tif",  ".tiff"};
  return endings.contains(lowercase(path.extension().native()));
}

std::vector<std::string> find_files(const fs::path& folder) {
  std::vector<std::string> files;
  add_files(folder, "", {}, files);
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> folders_of_path(const std::string& path) {
  std::vector<std::string> folders;
  for (const auto& part : fs::path(path).parent_path().relative_path()) folders.push_back(part);
  return folders;
}

std::string split_in_name(std::string_view name) {
  static const std::map<std::string, std::string> splits{
      {"train", "train"},    {"training", "train"}, {"trainset", "train"}, {"val", "val"},      {"valid", "val"},
      {"validation", "val"}, {"valset", "val"},     {"test", "test"},      {"testing", "test"}, {"testset", "test"}};
  std::set<std::string> named;
  for (const auto& word : words_of_name(name)) {
    if (splits.contains(word)) named.insert(splits.at(word));
  }
  return named.size() == 1 ? *named.begin() : "";
}

std::string split_of_name(std::string_view name) {
  auto words = words_of_name(name);
  std::erase_if(words, [](const auto& word) { return word == "obj" || word == "set" || is_plain_image_folder(word); });
  return words.size() == 1 ? split_in_name(words.front()) : "";
}

bool is_plain_image_folder(std::string_view name) {
  static const std::set<std::string> names{"data", "default", "export",     "frames", "image",   "images",
                                           "img",  "imgs",    "jpegimages", "photos", "pictures"};
  return names.contains(lowercase(name));
}

std::string plain_name(std::string_view name) {
  return fmt::to_string(fmt::join(split_words(lowercase(name), " _-"), " "));
}

}  // namespace wsol
