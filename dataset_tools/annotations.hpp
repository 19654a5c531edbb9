#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "wsol/images/image.hpp"

namespace wsol {

struct AnnotatedObject {
  std::string category;
  std::array<double, 4> corners;  ///< x0, y0, x1, y1, in pixels from 0.
};

struct AnnotatedImage {
  std::string origin;  ///< The file that says this.
  ImageSize size;      ///< 0 x 0 if it is not given.
  std::vector<AnnotatedObject> objects;
};

/// By the image's path as the annotation gives it, without its extension.
using Annotations = std::multimap<std::string, AnnotatedImage>;

/// Reads a COCO JSON or VOC XML file, or all those under a folder. COCO's crowds are left out.
Annotations read_annotations(const std::filesystem::path& path);

}  // namespace wsol
