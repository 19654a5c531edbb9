#include "unused.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "inventory.hpp"
#include "names.hpp"
#include "wsol/core/text.hpp"

namespace wsol::listing {
namespace {

struct Mentions {
  std::set<std::string> images;
  std::set<std::string> splits;
};

std::string text_to_search(const fs::path& path) {
  constexpr std::uintmax_t most_bytes = 4 << 20;
  return start_of_file(path, std::min(fs::file_size(path), most_bytes));
}

/// In the start of a file of any format. Names show in UTF-16 and in pickles too.
Mentions mentions_in(const fs::path& path, const ImageFinder& finder) {
  auto text = text_to_search(path);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) std::erase(text, '\0');
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' '; }, ' ');
  Mentions mentions;
  const auto consider = [&](const std::string& word) {
    // Any file has short numbers.
    const bool is_short_number = word.size() < 4 && parse_number(word);
    if (!is_short_number && finder.knows(word)) mentions.images.insert(word);
    if (word.size() < 16) mentions.splits.insert(split_of_name(word));
  };
  constexpr const char* marks = " \"',:;<=>[]{|}";
  for (const auto& word : split_words(text, marks)) consider(word);
  if (!mentions.images.empty()) return mentions;
  std::ranges::replace_if(text, [](unsigned char byte) { return byte >= 0x7F; }, ' ');
  for (auto word : split_words(text, marks)) {
    // A pickle's next instruction may be a letter.
    if (!has_image_extension(word) && has_image_extension(word.substr(0, word.size() - 1))) word.pop_back();
    consider(word);
  }
  return mentions;
}

/// As holdout and splits are, and Mine_split is not.
bool is_only_a_hint(std::string_view name) { return hints_at_split(name) && words_of_name(name).size() == 1; }

bool is_archive(const std::string& file) {
  static const std::set<std::string> endings{".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz", ".zip"};
  return endings.contains(extension_of(file));
}

/// Programs, pages, caches and checksums name images without dividing them.
bool cannot_divide(const std::string& file) {
  static const std::set<std::string> endings{".cache", ".htm", ".html", ".ipynb", ".log",  ".md",
                                             ".md5",   ".pdf", ".py",   ".sh",    ".sha1", ".sha256"};
  return endings.contains(extension_of(file)) || lowercase(file_name_of(file)) == "thumbs.db" ||
         is_about_the_dataset(without_extension(file_name_of(file)));
}

bool is_plain_table(std::string_view file) {
  static const std::set<std::string> endings{".csv", ".json", ".jsonl", ".pickle", ".pkl", ".pt", ".tsv", ".txt"};
  return endings.contains(extension_of(file));
}

/// Tables whose content may be compressed or encoded, so that the images' names need not show in their bytes.
bool is_opaque_table(const std::string& file) {
  static const std::set<std::string> endings{".arrow", ".db",  ".feather", ".h5",  ".hdf5",   ".mat", ".npy",
                                             ".npz",   ".ods", ".parquet", ".rds", ".sqlite", ".xls", ".xlsx"};
  return endings.contains(extension_of(file)) || (is_archive(file) && is_plain_table(without_extension(file)));
}

/// Those that are one of a few of their kind. Many hold something of one image each, such as its depth.
std::set<const Source*> find_opaque_tables(const Table& table, std::size_t image_count) {
  std::map<std::string, std::vector<const Source*>> by_ending;
  for (const auto& source : table.sources) {
    if (is_opaque_table(source.context)) by_ending[extension_of(source.context)].push_back(&source);
  }
  std::set<const Source*> tables;
  for (const auto& [ending, sources] : by_ending) {
    if (2 * sources.size() < image_count) tables.insert(sources.begin(), sources.end());
  }
  return tables;
}

/// "" if the source cannot hold a split that was drawn.
std::string suspicion_of(const Source& source, bool is_opaque, const HeldOut& held_out, const Resolution& resolution,
                         const ImageFinder& finder, std::size_t image_count) {
  if (source.is_of_one_image || (source.is_recognised && source.doubt.empty())) return "";
  if (cannot_divide(source.context) || !fs::is_regular_file(source.path)) return "";
  const auto title = without_extension(file_name_of(source.context));
  const auto named_split = split_in_name(title);
  if (is_archive(source.context) && !is_opaque) {
    const bool is_packed_split =
        held_out.origins.contains(named_split) && !resolution.given_splits.contains(named_split);
    return is_packed_split || is_only_a_hint(title) ? "is named for a split, and is not unpacked" : "";
  }
  const auto is_given = [&](const char* split) {
    return resolution.given_splits.contains(split) && !resolution.unlabelled_splits.contains(split);
  };
  const bool is_any_given = is_given("val") || is_given("test");
  const bool is_named_for_it = hints_at_split(title) ||
                               (is_any_given ? held_out.origins.contains(named_split) : !named_split.empty()) ||
                               (held_out.origins.contains(source.split) &&
                                (!source.doubt.empty() || (source.gives_truth && fs::is_empty(source.path))));
  if (fs::is_empty(source.path)) {
    // Some tools write an empty list for a split that has no images.
    const bool may_have_images = resolution.has_images_in_no_split || resolution.given_splits.contains(source.split);
    return is_named_for_it && may_have_images ? "is empty" : "";
  }
  if (is_named_for_it && (is_plain_table(source.context) || is_opaque_table(source.context) || source.is_recognised)) {
    return source.doubt.empty() ? "is named for a split, in a form that is not read" : source.doubt;
  }
  if (source.is_recognised && !is_any_given) return source.doubt;
  if (is_opaque && !is_any_given) return "may list the images, in a form that is not read";
  const auto [images, splits] = mentions_in(source.path, finder);
  const auto is_drawn = [&](const std::string& split) { return held_out.origins.contains(split); };
  if (is_any_given && !is_named_for_it && std::ranges::none_of(splits, is_drawn)) return "";
  if (images.size() < std::clamp<std::size_t>(image_count / 20, 2, 20)) return "";
  return source.doubt.empty() ? fmt::format("names images such as {}, in a form that is not read", *images.begin())
                              : source.doubt;
}

/// Of the folders of some files, those that are named as a split may be. One that holds them all divides nothing.
std::set<std::string> split_like_among(const std::map<std::string, std::size_t>& files_in, std::size_t file_count) {
  std::set<std::string> folders;
  for (const auto& [folder, count] : files_in) {
    const auto split = split_in_name(folder);
    if (count < file_count && (is_only_a_hint(folder) || split == "val" || split == "test")) folders.insert(folder);
  }
  return folders;
}

/// A file of one image is read only for its boxes. Those of a dataset are alike, so the first stands for all.
const Source* find_sidecar_with_split(const Table& table) {
  const auto sidecar = std::ranges::find_if(table.sources, [](const Source& source) {
    return source.is_of_one_image && source.split.empty() && extension_of(source.context) == ".json";
  });
  if (sidecar == table.sources.end()) return nullptr;
  const auto words = split_words(lowercase(text_to_search(sidecar->path)), "\"");
  return std::ranges::count(words, "split") + std::ranges::count(words, "subset") > 0 ? &*sidecar : nullptr;
}

}  // namespace

std::set<std::string> find_split_like_folders(const Photos& photos) {
  std::map<std::string, std::size_t> images_in;
  for (const auto& photo : photos) {
    if (!photo.split.empty()) continue;
    for (const auto& folder : photo.folders) ++images_in[folder];
  }
  return split_like_among(images_in, photos.size());
}

std::set<std::string> find_split_like_folders(const Table& table) {
  std::map<std::string, std::size_t> annotations_in;
  std::size_t annotations = 0;
  for (const auto& source : table.sources) {
    if (!source.is_of_one_image || !source.gives_truth) continue;
    ++annotations;
    if (!source.split.empty()) continue;
    for (const auto& folder : folders_of_path(source.context)) ++annotations_in[folder];
  }
  return split_like_among(annotations_in, annotations);
}

void refuse_unused_splits(const HeldOut& held_out, const Resolution& resolution, const Table& table,
                          const std::set<std::string>& split_like_folders, const ImageFinder& finder,
                          std::size_t image_count) {
  if (held_out.origins.empty()) return;
  std::vector<std::string> suspects;
  suspects.reserve(split_like_folders.size());
  for (const auto& folder : split_like_folders) {
    if (const auto split = split_in_name(folder); !split.empty() && !held_out.origins.contains(split)) continue;
    suspects.push_back(
        fmt::format("the folder {} is named for a split, but is not train, val or test beside the others", folder));
  }
  if (const auto* sidecar = resolution.given_splits.empty() ? find_sidecar_with_split(table) : nullptr) {
    suspects.push_back(fmt::format("{} may name its image's split, in a form that is not read", sidecar->path));
  }
  constexpr std::size_t most_suspects = 10;
  const auto opaque_tables = find_opaque_tables(table, image_count);
  for (const auto& source : table.sources) {
    if (suspects.size() >= most_suspects) break;
    const auto suspicion =
        suspicion_of(source, opaque_tables.contains(&source), held_out, resolution, finder, image_count);
    if (!suspicion.empty()) suspects.push_back(fmt::format("{} {}", source.path, suspicion));
  }
  if (suspects.empty()) return;
  throw InputError(
      "no lists were written: {} would be drawn at random, but the dataset may give its own split:\n  {}\nList the "
      "images of each split in train.txt, val.txt and test.txt. Pass --ignore_files with whatever gives no split",
      fmt::join(std::views::keys(held_out.origins), " and "), fmt::join(suspects, "\n  "));
}

}  // namespace wsol::listing
