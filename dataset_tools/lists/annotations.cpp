#include "annotations.hpp"

#include <algorithm>

#include "formats.hpp"
#include "names.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

class AnnotationReader {
 public:
  AnnotationReader(fs::path top, fs::path dataset_folder, Omissions& omissions)
      : top_(std::move(top)), dataset_folder_(std::move(dataset_folder)), omissions_(omissions) {}

  Annotations read(const std::string& name) {
    const auto path = top_ / name;
    const auto ending = lowercase(path.extension().native());
    if (ending == ".json") return read_coco(path, omissions_);
    if (ending == ".xml") return read_xml(path, name, omissions_);
    if (ending == ".txt") return read_yolo(path, name, classes_for(fs::path(name).parent_path()), omissions_);
    return {};
  }

 private:
  /// The nearest: in the labels' folder or one above it, or else in the dataset's.
  const YoloClasses& classes_for(const fs::path& folder) {
    if (!classes_.contains(folder)) {
      auto found = read_yolo_classes(top_ / folder);
      if (!found && !folder.empty()) found = classes_for(folder.parent_path());
      if (!found) found = read_yolo_classes(dataset_folder_);
      if (!found && lowercase(fs::canonical(top_).filename().native()) == "labels")
        found = read_yolo_classes(top_ / "..");
      classes_[folder] = found.value_or(YoloClasses());
    }
    return classes_.at(folder);
  }

  fs::path top_;
  fs::path dataset_folder_;
  Omissions& omissions_;
  std::map<fs::path, YoloClasses> classes_;
};

}  // namespace

Annotations read_annotations(const fs::path& path, const fs::path& dataset_folder, Omissions& omissions) {
  if (!fs::exists(path)) throw InputError("there is no file or folder {}; check --boxes", path);
  const bool is_folder = fs::is_directory(path);
  AnnotationReader reader(is_folder ? path : path.parent_path() / ".", dataset_folder, omissions);
  Annotations all;
  for (const auto& name : is_folder ? find_files(path) : std::vector{path.filename().string()}) {
    if (has_image_extension(name)) continue;
    auto found = reader.read(name);
    if (found.empty()) omissions.add("files that hold no boxes", name);
    std::ranges::move(found, std::back_inserter(all));
  }
  for (auto& annotation : all) annotation.origin = annotation.origin.lexically_normal();
  if (std::ranges::all_of(all, [](const auto& image) { return image.objects.empty(); })) {
    throw InputError(
        "{} holds no boxes as COCO (.json, with images and annotations), VOC or CVAT (.xml) or YOLO (.txt){}", path,
        omissions.format());
  }
  return all;
}

}  // namespace wsol
