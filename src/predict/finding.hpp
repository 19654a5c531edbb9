#pragma once

#include "regions.hpp"
#include "wsol/train/localizer.hpp"

namespace wsol::prediction {

struct Instance {
  int label = 0;
  double score = 0;  ///< The label's probability; without a classifier, the map's mean within the box.
  Region region;
  std::size_t map = 0;  ///< Which of the Finding's it is a region of.
};

/// What was found in one image.
struct Finding {
  std::vector<ScoreMap> maps;  ///< One for each class that was sought, the likeliest first.
  std::vector<Instance> instances;
};

/// In the maps of the batch's image `place`, as find_regions does it. No truth is needed.
Finding find_objects(const Localization& batch, int place, std::optional<double> threshold, bool all_regions);

}  // namespace wsol::prediction
