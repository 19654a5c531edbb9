#include "classes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "names.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

/// "great_pyrenees" of great_pyrenees_12.jpg.
std::string class_in_file_name(const std::string& id) {
  const auto stem = fs::path(id).stem().string();
  return stem.substr(0, stem.find_last_not_of("0123456789_-. ()") + 1);
}

std::string class_in_boxes(const Photo& photo, bool takes_largest, Omissions& omissions) {
  const auto& boxes = photo.boxes;
  if (boxes.empty()) {
    omissions.add("images with no box, and so no class", photo.id);
    return "";
  }
  if (std::ranges::all_of(boxes, [](const auto& box) { return box.score.has_value(); })) {
    return std::ranges::max(boxes, {}, &LabelledBox::score).category;
  }
  const auto area = [](const LabelledBox& each) {
    return std::int64_t{each.box.x1 - each.box.x0} * (each.box.y1 - each.box.y0);
  };
  auto largest = std::ranges::max(boxes, {}, area).category;
  if (largest.empty()) omissions.add("images whose largest box has no class name", photo.id);
  const auto is_alike = [&](const auto& box) { return plain_name(box.category) == plain_name(largest); };
  if (takes_largest || largest.empty() || std::ranges::all_of(boxes, is_alike)) return largest;
  omissions.add("images with boxes of several classes (--several_classes largest keeps them)", photo.id);
  return "";
}

/// Those of the photo's class. Failing that, those of no other class, for tools that call everything "object".
void keep_own_boxes(Photo& photo, const std::set<std::string>& plain_classes, Omissions& omissions) {
  const auto is_own = [&](const LabelledBox& box) { return plain_name(box.category) == plain_name(photo.class_name); };
  const bool has_own = std::ranges::any_of(photo.boxes, is_own);
  std::erase_if(photo.boxes, [&](const LabelledBox& box) {
    const bool is_other = has_own ? !is_own(box) : plain_classes.contains(plain_name(box.category));
    if (is_other)
      omissions.add("boxes of another class than their image's", fmt::format("{} in {}", box.category, photo.id));
    return is_other;
  });
}

}  // namespace

ClassSource guess_class_source(const Photos& photos) {
  std::set<std::string> folders;
  std::map<std::string, std::set<std::string>> folders_of_category;
  for (const auto& photo : photos) {
    if (!photo.class_folder.empty()) folders.insert(plain_name(photo.class_folder));
    for (const auto& box : photo.boxes) folders_of_category[plain_name(box.category)].insert(photo.class_folder);
  }
  if (folders.empty() && folders_of_category.empty()) {
    const auto& id = photos.front().id;
    const auto name = class_in_file_name(id);
    throw InputError(
        "nothing gives the classes of images such as {}. Put them in a folder for each class, pass --boxes{}", id,
        name.empty() ? "" : fmt::format(", or pass --classes_from file_names if its class is '{}'", name));
  }
  if (folders.empty()) return ClassSource::annotations;
  const auto names_a_folder = [&](const auto& category) { return folders.contains(category.first); };
  if (folders_of_category.size() <= 1 || std::ranges::any_of(folders_of_category, names_a_folder))
    return ClassSource::folders;
  if (folders.size() == 1) return ClassSource::annotations;
  // The same classes under other names, such as n02085620-Chihuahua and Chihuahua.
  const auto is_spread = [](const auto& category) { return category.second.size() > 1; };
  const auto spread = std::ranges::find_if(folders_of_category, is_spread);
  if (spread == folders_of_category.end()) return ClassSource::folders;
  throw InputError(
      "the classes are ambiguous: boxes of '{}' are in the folders {} and {}, and no folder is named as a box "
      "is; pass --classes_from folders or --classes_from annotations",
      spread->first, *spread->second.begin(), *spread->second.rbegin());
}

void assign_classes(Photos& photos, ClassSource source, bool takes_largest, Omissions& omissions) {
  std::map<std::string, std::string> spellings;
  std::set<std::string> plain_classes;
  for (auto& photo : photos) {
    if (source == ClassSource::annotations) {
      // People write "Dog" and "dog" for one class.
      const auto name = class_in_boxes(photo, takes_largest, omissions);
      photo.class_name = spellings.emplace(plain_name(name), name).first->second;
    } else {
      photo.class_name = source == ClassSource::folders ? photo.class_folder : class_in_file_name(photo.id);
      if (photo.class_name.empty()) omissions.add("images with no class", photo.id);
    }
    if (photo.class_name.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
      throw InputError("the class of {} has a line break or a zero byte in its name", photo.id);
    }
    plain_classes.insert(plain_name(photo.class_name));
  }
  std::erase_if(photos, [](const Photo& photo) { return trim(photo.class_name).empty(); });
  for (auto& photo : photos) keep_own_boxes(photo, plain_classes, omissions);
}

}  // namespace wsol
