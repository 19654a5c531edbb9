#pragma once

#include <nlohmann/json.hpp>
#include <vector>

#include "image_set.hpp"

namespace wsol::prediction {

/// The ids of images and categories. They are those of the COCO file that a split's lists were made from, so that the
/// predictions can be scored against it, and otherwise count from 1.
class CocoIds {
 public:
  /// `class_count` is 0 if the categories are not the split's classes.
  CocoIds(const ImageSet& images, std::int64_t class_count);

  nlohmann::ordered_json of_image(std::int64_t image) const { return id_in(images_, image); }
  nlohmann::ordered_json of_category(std::int64_t label) const { return id_in(categories_, label); }

 private:
  using Ids = std::vector<nlohmann::ordered_json>;
  static nlohmann::ordered_json id_in(const Ids& ids, std::int64_t place);

  Ids images_;
  Ids categories_;
};

}  // namespace wsol::prediction
