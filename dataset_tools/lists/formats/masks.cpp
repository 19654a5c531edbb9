#include "masks.hpp"

#include <algorithm>
#include <unordered_map>

#include "../inventory.hpp"
#include "../names.hpp"
#include "formats.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/core/text.hpp"
#include "wsol/images/image.hpp"

namespace wsol::listing {
namespace {

struct MaskName {
  std::string image;  ///< The path without its extension and without the words that make it a mask's.
  bool is_ignore = false;
};

/// Nothing unless the name ends in a mask's word, with or without an instance's number.
std::optional<MaskName> parse_mask_name(const std::string& path) {
  static const std::set<std::string> words{"anno", "annotation", "gt",    "ignore", "label",        "labels",
                                           "m",    "mask",       "masks", "seg",    "segmentation", "trimap"};
  constexpr const char* marks = "_-. ";
  std::string stem(without_extension(path));
  const auto number = stem.find_last_not_of("0123456789") + 1;
  const bool has_number = number < stem.size();
  stem.erase(number);
  if (has_number) stem.erase(stem.find_last_not_of(marks) + 1);
  const auto mark = stem.find_last_of(marks);
  if (mark == std::string::npos) return std::nullopt;
  const auto word = lowercase(stem.substr(mark + 1));
  if (!words.contains(word) || (word == "m" && !has_number)) return std::nullopt;
  return MaskName{stem.substr(0, mark), word == "ignore"};
}

/// Calls `visit(parent, folder)` for each folder of the path.
void for_each_folder(std::string_view path, const auto& visit) {
  for (std::size_t start = 0, end = 0; (end = path.find('/', start)) != std::string_view::npos; start = end + 1) {
    visit(path.substr(0, start), path.substr(start, end - start));
  }
}

/// The name of a link in `home` to `folder`. It is hidden, so that it is never searched for images. One that earlier
/// lists reach other masks by stays as it is.
fs::path link_name(const fs::path& home, const fs::path& folder) {
  fs::path name = ".masks";
  for (int number = 2; fs::exists(home / name) && !fs::equivalent(home / name, folder); ++number) {
    name = fmt::format(".masks-{}", number);
  }
  return name;
}

}  // namespace

std::set<std::string> recognise_masks(const std::vector<std::string>& files, bool counts_png) {
  std::unordered_map<std::string_view, int> stems;
  std::set<std::string_view> parents_of_images;
  std::unordered_map<std::string_view, std::set<std::string>> splits_in;
  for (const auto& file : files) {
    ++stems[without_extension(file)];
    for_each_folder(file, [&](std::string_view parent, std::string_view folder) {
      const auto split = split_of_name(folder);
      if (!split.empty()) splits_in[parent].insert(split);
      if (is_plain_image_folder(folder) || (!split.empty() && splits_in[parent].size() > 1)) {
        parents_of_images.insert(parent);
      }
    });
  }
  std::set<std::string> masks;
  for (const auto& file : files) {
    const auto name = parse_mask_name(file);
    bool is_mask = name && stems.contains(name->image);
    if (counts_png && extension_of(file) == ".png" && stems.at(without_extension(file)) > 1) is_mask = true;
    for_each_folder(file, [&](std::string_view parent, std::string_view folder) {
      if (parents_of_images.contains(parent) && is_truth_folder(folder)) is_mask = true;
    });
    if (is_mask) masks.insert(file);
  }
  return masks;
}

Row row_of_mask(Source& source) {
  auto row = row_of_one_image(source);
  row.kind = RegionKind::masks;
  if (const auto name = parse_mask_name(std::string(file_name_of(source.context)))) row.names.push_back(name->image);
  return row;
}

MaskFolder::MaskFolder(const ListOptions& options, const fs::path& image_root, fs::path mask_home)
    : folder_(options.masks), mask_home_(std::move(mask_home)) {
  if (!fs::is_directory(folder_)) throw InputError("there is no folder {}; check --masks", folder_);
  if (holds_predictions(folder_)) {
    throw InputError("wsol_dist predict wrote {}, and a prediction is not truth; check --masks", folder_);
  }
  const auto at_home = path_under(folder_, mask_home_);
  needs_link_ = !at_home;
  prefix_ = at_home ? *at_home : link_name(mask_home_, folder_);
  Omissions counted_with_the_images;
  files_ = find_files(folder_, options.ignore_files, counted_with_the_images);
  std::erase_if(files_, std::not_fn(has_image_extension));
  const FolderInDataset place(folder_, image_root);
  const auto recognised = recognise_masks(files_, true);
  // A folder that has the images too must show which files are masks. In one of its own, all are.
  if (path_under(image_root, folder_) || (path_under(folder_, image_root) && !recognised.empty() &&
                                          !is_truth_folder(fs::canonical(folder_).filename().native()))) {
    files_.assign(recognised.begin(), recognised.end());
  }
  if (files_.empty()) {
    throw InputError(
        "{} holds no masks. Among the images, x.jpg's are x.png, x_mask.png or x_m0.png, or lie in a folder such as "
        "masks/ beside images/ or beside the splits' folders",
        folder_);
  }
  for (const auto& file : files_) {
    const auto id = place.id_of(file);
    contexts_.push_back(id.value_or(file));
    if (id) ids_.insert(*id);
  }
}

void MaskFolder::read(Table& table, const ImageFinder& finder, int threads) const {
  const auto first = table.rows.size();
  for (std::size_t place = 0; place < files_.size(); ++place) {
    const auto& file = files_[place];
    auto row = row_of_mask(table.sources.emplace_back(source_of(folder_ / file, contexts_[place], true)));
    const auto name = parse_mask_name(file);
    row.regions.push_back({.is_ignored = name && name->is_ignore && !finder.knows(row.names.front()),
                           .mask = (prefix_ / file).lexically_normal()});
    table.rows.push_back(std::move(row));
  }
  parallel_for(std::ssize(files_), threads, [&](std::int64_t place, int /*worker*/) {
    auto& row = table.rows[first + place];
    if (!finder.knows(row.names.front()) && !finder.knows(row.names.back())) return;
    check_file_size(row.source->path, max_image_bytes);
    row.size = read_image_size(read_file(row.source->path), row.source->path.native());
  });
}

void MaskFolder::link() const {
  const auto path = mask_home_ / prefix_;
  if (!needs_link_ || fs::exists(path)) return;
  std::error_code error;
  fs::create_directories(mask_home_, error);
  if (fs::is_symlink(path)) fs::remove(path, error);
  fs::create_directory_symlink(fs::relative(folder_, mask_home_), path, error);
  if (error) {
    throw InputError(
        "masks are read under {}, and a link {} to {} cannot be made: {}; pass a --mask_root that can be written",
        mask_home_, path, folder_, error.message());
  }
  log::info("Masks are read under {}, so {} now links to {}", mask_home_, path, folder_);
}

}  // namespace wsol::listing
