#pragma once

#include <map>

#include "annotations.hpp"

namespace wsol {

// Each reader gives nothing if the file is of another kind, and throws an InputError if it is of its kind and damaged.
// `name` is the file's path under the folder that was given.

inline constexpr const char* unreadable_boxes = "boxes whose numbers are missing or unreadable";

Annotations read_coco(const fs::path& path, Omissions& omissions);

/// VOC's file for one image, or CVAT's for many.
Annotations read_xml(const fs::path& path, const std::string& name, Omissions& omissions);

/// What YOLO's label files leave to another file.
struct YoloClasses {
  std::map<int, std::string> names;  ///< If there are none, a class is called by its number.
  bool has_keypoints = false;        ///< Numbers after a box are points within it, and the line is no polygon.
};

/// From the data.yaml, classes.txt, *.names or _darknet.labels in this folder, if there is one.
std::optional<YoloClasses> read_yolo_classes(const fs::path& folder);

Annotations read_yolo(const fs::path& path, const std::string& name, const YoloClasses& classes, Omissions& omissions);

}  // namespace wsol
