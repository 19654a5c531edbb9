#include "names.hpp"

#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>

#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

std::set<std::string> splits_in_name(std::string_view name) {
  static const std::map<std::string, std::string> splits{
      {"train", "train"},    {"training", "train"}, {"trainset", "train"}, {"trainlist", "train"},
      {"trainval", "train"}, {"val", "val"},        {"valid", "val"},      {"validation", "val"},
      {"validate", "val"},   {"valset", "val"},     {"vallist", "val"},    {"dev", "val"},
      {"test", "test"},      {"testing", "test"},   {"testset", "test"},   {"testlist", "test"}};
  std::set<std::string> named;
  for (const auto& word : words_of_name(name)) {
    if (const auto split = splits.find(word); split != splits.end()) named.insert(split->second);
    if (word == "trainval") named.insert("val");
  }
  if (named.contains("test") && lowercase(name).find("test-dev") != std::string::npos) named.erase("val");
  return named;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::string in_unicode_form(std::string_view text, int options) {
  utf8proc_uint8_t* bytes = nullptr;
  const auto length = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                                   static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  return length < 0 ? std::string(text) : std::string(bytes, bytes + length);
}

}  // namespace

std::string composed(std::string_view text) {
  return is_ascii(text) ? std::string(text) : in_unicode_form(text, UTF8PROC_COMPOSE);
}

std::string folded(std::string_view text) {
  if (is_ascii(text)) return lowercase(text);
  return in_unicode_form(text, UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
}

std::string_view file_name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view without_extension(std::string_view path) {
  const auto mark = path.find_last_of("./");
  return mark != std::string_view::npos && path[mark] == '.' ? path.substr(0, mark) : path;
}

std::string extension_of(std::string_view path) { return lowercase(path.substr(without_extension(path).size())); }

bool has_image_extension(std::string_view path) {
  static const std::set<std::string> endings{".jpg", ".jpeg", ".jfif", ".png", ".gif",
                                             ".bmp", ".webp", ".tif",  ".tiff"};
  return endings.contains(extension_of(path));
}

std::string_view without_image_extension(std::string_view path) {
  return has_image_extension(path) ? without_extension(path) : path;
}

std::vector<std::string> folders_of_path(std::string_view path) {
  return split_words(path.substr(0, path.size() - file_name_of(path).size()), "/");
}

std::vector<std::string> words_of_name(std::string_view name) {
  std::string spaced;
  for (const unsigned char letter : name) {
    const bool follows_lower_case = !spaced.empty() && std::islower(static_cast<unsigned char>(spaced.back())) != 0;
    if (follows_lower_case && std::isupper(letter) != 0) spaced += ' ';
    spaced += static_cast<char>(letter);
  }
  return split_words(lowercase(spaced), " _-.()0123456789");
}

std::string split_in_name(std::string_view name) {
  const auto named = splits_in_name(name);
  return named.size() == 1 || (named.size() == 2 && !named.contains("test")) ? *named.begin() : "";
}

std::string split_of_name(std::string_view name) {
  auto words = words_of_name(name);
  std::erase_if(words, [](const auto& word) { return word == "obj" || word == "set" || is_plain_image_folder(word); });
  return words.size() == 1 ? split_in_name(words.front()) : "";
}

bool names_train_and_val(std::string_view name) {
  return splits_in_name(name) == std::set<std::string>{"train", "val"};
}

bool hints_at_split(std::string_view name) {
  static const std::set<std::string> hints{"eval",      "evaluation", "folds", "heldout", "holdout", "kfold",
                                           "partition", "setid",      "split", "splits",  "te",      "tst"};
  const auto words = words_of_name(name);
  const auto is_hint = [](const std::string& word) { return hints.contains(word); };
  return (!words.empty() && words.front() == "fold") || std::ranges::any_of(words, is_hint);
}

bool is_about_the_dataset(std::string_view title) {
  static constexpr auto starts =
      std::to_array<std::string_view>({"attribution", "changelog", "checksum", "citation", "credits", "licence",
                                       "license", "md5", "readme", "sha1", "sha2"});
  return std::ranges::any_of(starts, [name = lowercase(title)](auto start) { return name.starts_with(start); });
}

bool is_plain_image_folder(std::string_view name) {
  static const std::set<std::string> names{"data", "default", "export",     "frames", "image",   "images",
                                           "img",  "imgs",    "jpegimages", "photos", "pictures"};
  return names.contains(lowercase(name));
}

bool is_truth_folder(std::string_view name) {
  static const std::set<std::string> names{"annotations",
                                           "ground truth",
                                           "groundtruth",
                                           "gt",
                                           "labels",
                                           "mask",
                                           "masks",
                                           "segmentationclass",
                                           "segmentationclassaug",
                                           "segmentationobject",
                                           "segmentations",
                                           "trimaps"};
  return names.contains(plain_name(name));
}

std::string plain_name(std::string_view name) {
  return fmt::to_string(fmt::join(split_words(folded(name), " _-"), " "));
}

}  // namespace wsol::listing
