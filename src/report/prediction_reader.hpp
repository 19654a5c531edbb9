#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "wsol/core/files.hpp"
#include "wsol/core/image_size.hpp"
#include "wsol/core/settings.hpp"

namespace wsol::report {

struct PredictedBox {
  std::string class_name;
  std::array<double, 4> bbox{};
  double score = 0;
  double quality = 0;  ///< In a file from before boxes had one, the score.
};

struct PredictedImage {
  std::string name;
  ImageSize size;
  std::vector<PredictedBox> boxes;
};

struct PredictionsInfo {
  Settings source;
  std::string threshold;    ///< For a reader.
  bool is_upright = false;  ///< Whether pixels are counted after EXIF's turn.
  bool has_quality = true;
};

/// Goes through a file that `predict` wrote, holding one image at a time. It relies on the file's having one entry a
/// line, and is an InputError otherwise.
PredictionsInfo read_predictions(const fs::path& path, const std::function<void(PredictedImage)>& take_image,
                                 const std::function<void(std::string name, std::string error)>& take_unreadable);

}  // namespace wsol::report
