#pragma once

#include <set>

#include "table.hpp"

namespace wsol::listing {

struct LabelledBox {
  std::string category;
  Box box;
  const Region* region = nullptr;
};

/// One image of a user's dataset. Each step of making lists fills in more of it. It points into the Table.
struct Photo {
  std::string id;
  ImageSize size;
  int orientation = 1;               ///< As ignored_orientation gives it.
  std::uint64_t content = 0;         ///< The checksum of its file.
  std::vector<std::string> folders;  ///< Those that may name its split or class, outermost first.
  std::string split;                 ///< Empty until something names one.
  std::string class_folder;          ///< Empty if it lies in none.
  std::vector<const Row*> rows;      ///< All that is said of it.
  const Row* annotation = nullptr;   ///< The row that its boxes are from.
  std::vector<LabelledBox> boxes;
  std::vector<std::string> masks;
  std::string ignore_mask;
  std::string class_name;         ///< Of several, the first, among whose images it is held out.
  std::set<std::string> classes;  ///< All of them, if it has several or the masks are class masks.
  bool has_truth = false;         ///< Whether it can be scored.
  std::int64_t place = 0;         ///< Held-out images of a class are listed in the order of the draw, and others by id.

  bool has_predicted_boxes() const { return annotation != nullptr && annotation->source->is_prediction; }
};
using Photos = std::vector<Photo>;

}  // namespace wsol::listing
