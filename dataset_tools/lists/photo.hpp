#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wsol/lists/lists.hpp"

namespace wsol {

struct LabelledBox {
  std::string category;
  Box box;
  std::optional<double> score;
};

/// One image of a user's dataset. Each step of making lists fills in more of it.
struct Photo {
  std::string id;
  ImageSize size;
  int orientation = 1;          ///< As ignored_orientation gives it.
  std::string split;            ///< Empty until something names one.
  std::string class_folder;     ///< Empty if it lies in none.
  std::string annotated_split;  ///< The split that its annotation's file is named for, if any.
  std::vector<LabelledBox> boxes;
  std::vector<std::string> masks;
  std::string ignore_mask;
  std::string class_name;
  bool has_truth = false;
};
using Photos = std::vector<Photo>;

}  // namespace wsol
