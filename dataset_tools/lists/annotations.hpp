#pragma once

#include <optional>
#include <string>
#include <vector>

#include "omissions.hpp"
#include "wsol/lists/lists.hpp"

namespace wsol {

struct AnnotatedObject {
  std::string category;
  Corners corners;
  std::optional<double> score;  ///< A detector's confidence.
};

struct AnnotatedImage {
  /// The image's path as the annotation has it, and then any other to try if no image has that one.
  std::vector<std::string> names;
  fs::path origin;           ///< The file that says this.
  ImageSize size;            ///< 0 x 0 if it is not given.
  bool is_relative = false;  ///< Corners are fractions of the upright image's sides, and not pixels.
  std::vector<AnnotatedObject> objects;
};
using Annotations = std::vector<AnnotatedImage>;

/// Reads a file of boxes, or all those under a folder: COCO JSON, VOC or CVAT XML, and YOLO text. Other files in a
/// folder, and flawed objects, are counted in `omissions`. YOLO's class names may also be in `dataset_folder`.
Annotations read_annotations(const fs::path& path, const fs::path& dataset_folder, Omissions& omissions);

}  // namespace wsol
