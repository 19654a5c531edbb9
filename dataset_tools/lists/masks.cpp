#include "masks.hpp"

#include <algorithm>
#include <map>

#include "image_finder.hpp"
#include "names.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/images/image.hpp"
#include "wsol/images/orientation.hpp"

namespace wsol {
namespace {

/// Hidden, so that it is never searched for images.
constexpr const char* link_name = ".masks";

struct MaskName {
  std::string image;  ///< The path without its extension and without the words that make it a mask's.
  bool is_ignore = false;
};

/// Nothing unless the name ends in a mask's word, with or without an instance's number.
std::optional<MaskName> parse_mask_name(const std::string& path) {
  static const std::set<std::string> words{"anno", "annotation", "gt",    "ignore", "label",        "labels",
                                           "m",    "mask",       "masks", "seg",    "segmentation", "trimap"};
  constexpr const char* marks = "_-. ";
  auto stem = fs::path(path).replace_extension().string();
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

bool is_mask_folder(const std::string& name) {
  static const std::set<std::string> names{
      "annotations",       "ground truth",       "groundtruth",   "gt",     "labels", "mask", "masks",
      "segmentationclass", "segmentationobject", "segmentations", "trimaps"};
  return names.contains(plain_name(name));
}

/// `inner` as a path under `outer`, if it lies there as it is spelt or once links are followed.
std::optional<fs::path> path_under(const fs::path& inner, const fs::path& outer) {
  const auto spelt = fs::absolute(inner).lexically_normal().lexically_relative(fs::absolute(outer).lexically_normal());
  const auto real =
      fs::weakly_canonical(fs::absolute(inner)).lexically_relative(fs::weakly_canonical(fs::absolute(outer)));
  for (const auto& path : {spelt, real}) {
    if (is_contained(path.native())) return path;
  }
  return std::nullopt;
}

/// Masks are drawn on the upright picture or on the stored one, and only a quarter turn shows which.
bool fits_stored_image(const Photo& photo, const fs::path& mask) {
  if (photo.orientation == 1) return true;
  check_file_size(mask, max_image_bytes);
  const auto size = read_image_size(read_file(mask), mask.native());
  return swaps_sides(photo.orientation) && size.width != size.height &&
         (size.width > size.height) == (photo.size.width > photo.size.height);
}

}  // namespace

std::set<std::string> recognise_masks(const std::vector<std::string>& files, bool counts_png) {
  std::map<std::string, int> stems;
  std::set<fs::path> parents_of_images;
  for (const auto& file : files) {
    ++stems[fs::path(file).replace_extension()];
    fs::path parent;
    for (const auto& folder : folders_of_path(file)) {
      if (is_plain_image_folder(folder)) parents_of_images.insert(parent);
      parent /= folder;
    }
  }
  std::set<std::string> masks;
  for (const auto& file : files) {
    const auto name = parse_mask_name(file);
    bool is_mask = name && stems.contains(name->image);
    if (counts_png && file.ends_with(".png") && stems.at(fs::path(file).replace_extension()) > 1) is_mask = true;
    fs::path parent;
    for (const auto& folder : folders_of_path(file)) {
      if (parents_of_images.contains(parent) && is_mask_folder(folder)) is_mask = true;
      parent /= folder;
    }
    if (is_mask) masks.insert(file);
  }
  return masks;
}

MaskFolder::MaskFolder(const fs::path& folder, const fs::path& image_root, fs::path mask_home)
    : folder_(folder), mask_home_(std::move(mask_home)), prefix_(path_under(folder, mask_home_).value_or(link_name)) {
  if (!fs::is_directory(folder)) throw InputError("there is no folder {}; check --masks", folder);
  files_ = find_files(folder);
  std::erase_if(files_, std::not_fn(has_image_extension));
  const auto among_images = path_under(folder, image_root);
  const auto recognised = recognise_masks(files_, true);
  // A folder that has the images too must show which files are masks. In one of its own, all are.
  if (path_under(image_root, folder) ||
      (among_images && !recognised.empty() && !is_mask_folder(fs::canonical(folder).filename()))) {
    files_.assign(recognised.begin(), recognised.end());
  }
  if (files_.empty()) {
    throw InputError(
        "{} holds no masks. Among the images, x.jpg's are x.png, x_mask.png or x_m0.png, or lie in masks/ "
        "beside images/",
        folder);
  }
  for (const auto& file : files_) {
    if (const auto id = path_under(folder / file, image_root)) ids_.insert(*id);
  }
}

void MaskFolder::attach(Photos& photos, Omissions& omissions) const {
  const ImageFinder finder(photos);
  std::set<std::string> turned;
  for (const auto& file : files_) {
    const auto context = (folder_ / file).string();
    auto match = finder.find(fs::path(file).replace_extension(), context);
    const auto name = match.photos.empty() ? parse_mask_name(file) : std::nullopt;
    if (name) match = finder.find(name->image, context);
    if (match.photos.empty()) {
      omissions.add("masks of images that are not there", file);
      continue;
    }
    auto& photo = photos[match.photos.front()];
    if (match.photos.size() > 1) {
      throw InputError("the mask {} is ambiguous: it could be of {} or {}; put it in folders of the image's names",
                       context, photo.id, photos[match.photos[1]].id);
    }
    if (!fits_stored_image(photo, context)) turned.insert(photo.id);
    const auto path = (prefix_ / file).lexically_normal();
    const bool is_ignore = name && name->is_ignore;
    std::string rival = is_ignore ? photo.ignore_mask : "";
    if (!is_ignore && !photo.masks.empty() && fs::path(photo.masks[0]).parent_path() != path.parent_path())
      rival = photo.masks[0];
    if (!rival.empty()) {
      throw InputError("{} is ambiguous: it has the masks {} and {}; name the right folder with --masks", photo.id,
                       rival, path);
    }
    if (is_ignore) {
      photo.ignore_mask = path;
    } else {
      photo.masks.push_back(path);
    }
  }
  for (const auto& id : turned) omissions.add("images with an EXIF rotation that their mask may follow", id);
  std::erase_if(photos, [&](const Photo& photo) { return turned.contains(photo.id); });
  if (std::ranges::all_of(photos, [](const Photo& photo) { return photo.masks.empty(); })) {
    throw InputError("no mask in {} is of an image of the dataset; they are matched by file name{}", folder_,
                     omissions.format());
  }
}

void MaskFolder::link() const {
  if (prefix_ != link_name || path_under(folder_, mask_home_)) return;
  const auto path = mask_home_ / link_name;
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

}  // namespace wsol
