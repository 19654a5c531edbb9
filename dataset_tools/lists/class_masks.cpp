#include <algorithm>

#include "names.hpp"
#include "resolve.hpp"
#include "wsol/core/limits.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/core/text.hpp"
#include "wsol/images/masks.hpp"

namespace wsol::listing {
namespace {

constexpr const char* voc_classes =
    "aeroplane bicycle bird boat bottle bus car cat chair cow diningtable dog horse motorbike person pottedplant sheep "
    "sofa train tvmonitor";

/// Whether the folder is named as VOC's is, and nothing beside it names other classes, as exporters' files do.
bool are_vocs_masks(const fs::path& given) {
  const auto folder = fs::canonical(given);
  const auto is_beside = [&](const char* name) { return fs::exists(folder.parent_path() / name); };
  return lowercase(folder.filename().native()).starts_with("segmentationclass") && !is_beside("labelmap.txt") &&
         !is_beside("class_names.txt");
}

/// By label, and none if the mask shows only background.
std::vector<int> labels_in_mask(const Photo& photo, const std::vector<std::string>& names) {
  if (photo.masks.size() > 1)
    throw InputError("{} has the class masks {} and {}", photo.id, photo.masks[0], photo.masks[1]);
  const auto is_its_mask = [&](const Row* row) {
    return !row->regions.empty() && row->regions[0].mask == photo.masks[0];
  };
  const auto& path = (*std::ranges::find_if(photo.rows, is_its_mask))->source->path;
  check_file_size(path, max_image_bytes);
  const auto mask = decode_class_mask(read_file(path), path.native());
  if (mask.size != GridSize{photo.size.height, photo.size.width}) {
    throw InputError("the class mask {} is {}x{}, but its image is {}x{}; it must have the same size", path,
                     mask.size.width, mask.size.height, photo.size.width, photo.size.height);
  }
  auto labels = mask.labels();
  if (!labels.empty() && labels.back() >= std::ssize(names)) {
    throw InputError("the class mask {} has the value {}, but only 1 to {} name a class; check --class_names", path,
                     labels.back() + 1, names.size());
  }
  return labels;
}

}  // namespace

std::vector<std::string> read_mask_classes(const ListOptions& options) {
  if (options.class_names.empty()) {
    if (are_vocs_masks(options.masks)) return split_words(voc_classes);
    throw InputError("--class_masks needs --class_names: a file whose line i names the class with the value i");
  }
  std::vector<std::string> names;
  for (const auto& line : split_words(read_text(options.class_names), "\r\n")) {
    const auto name = composed(std::string(trim(line)));
    // LabelMe's file, among others, begins with these.
    if (names.empty() && (name == "__ignore__" || name == "_background_" || lowercase(name) == "background")) continue;
    if (std::ranges::count(names, name) > 0) throw InputError("{} names {} twice", options.class_names, name);
    if (!name.empty()) names.push_back(name);
  }
  if (names.empty() || std::ssize(names) > ClassMask::most_classes) {
    throw InputError("{} names {} classes; expected 1 to {}", options.class_names, names.size(),
                     ClassMask::most_classes);
  }
  return names;
}

void resolve_mask_classes(Photos& photos, const std::vector<std::string>& names, int threads, Omissions& omissions) {
  parallel_for(std::ssize(photos), threads, [&](std::int64_t place, int /*worker*/) {
    auto& photo = photos[place];
    if (!photo.masks.empty()) {
      for (const int label : labels_in_mask(photo, names)) photo.classes.insert(names[label]);
    }
    const auto add = [&](const std::string& name) {
      auto known = std::ranges::find(names, name);
      if (known == names.end()) known = std::ranges::find(names, plain_name(name), plain_name);
      if (known != names.end()) return *photo.classes.insert(*known).first;
      throw InputError("{} is given the class '{}', which the class masks do not have; check --class_names", photo.id,
                       name);
    };
    for (auto& box : photo.boxes) box.category = add(box.category);
    for (const auto* row : photo.rows) {
      if (photo.masks.empty() && !row->source->is_prediction) std::ranges::for_each(row->classes, add);
    }
    if (!photo.classes.empty()) photo.class_name = *photo.classes.begin();
  });
  std::erase_if(photos, [&](const Photo& photo) {
    if (photo.classes.empty()) omissions.add("images with no class", photo.id);
    return photo.classes.empty();
  });
}

}  // namespace wsol::listing
