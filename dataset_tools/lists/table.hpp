#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "wsol/lists/lists.hpp"

/// `wsol_data lists`. Readers put what each file says into one Table, and decide nothing. `resolve` then matches its
/// rows with the images and checks them, for all formats alike.
namespace wsol::listing {

/// A file that may say something about the images.
struct Source {
  fs::path path;
  std::string context;       ///< Its path under the dataset's folder, or else under the one that a flag named.
  std::string split;         ///< The split that it or its folder is named for, if any.
  bool gives_truth = false;  ///< Whether --boxes or --masks names it.
  bool is_of_one_image = false;
  bool is_named_list = false;  ///< Whether a data.yaml says that it lists `split`.
  bool is_prediction = false;
  bool is_upright = false;        ///< Whether a prediction says that it counts pixels after EXIF's turn.
  bool declares_classes = false;  ///< Its classes are picked from a list, so no two names are spellings of one class.
  bool is_recognised = false;     ///< Whether a reader knew its format.
  std::string doubt;              ///< Why it may hold a split that was not read, as words that follow its name.
};

/// Where files differ about an image's split or class, the weightier holds. Those of one weight must agree.
enum class Weight {
  fallback,  ///< Such as trainval.txt beside train.txt and val.txt.
  hinted,    ///< Such as the name of a file of boxes, or a class's number.
  stated
};

/// An object in an image: a box, or else a mask.
struct Region {
  std::string category;  ///< Empty if it has none of its own.
  Corners corners{};
  std::optional<double> score;   ///< A detector's confidence.
  std::string category_id;       ///< The category's number in its file, if it has one.
  bool is_ignored = false;       ///< A crowd or a difficult object, or a mask of pixels that are not scored.
  std::string mask;              ///< As the lists name it.
  bool counts_from_one = false;  ///< Its corners are the first and the last pixel, as in the published PASCAL VOC.
};

enum class RegionKind { none, boxes, masks };

/// What one file says about one image.
struct Row {
  Source* source = nullptr;
  /// The image's path as the file has it, and then any other to try if no image has that one.
  std::vector<std::string> names;
  std::string split;
  Weight split_weight = Weight::hinted;
  std::vector<std::string> classes;  ///< Of the whole image.
  Weight class_weight = Weight::stated;
  RegionKind kind = RegionKind::none;  ///< Of the file, even if this image has no region.
  std::vector<Region> regions;
  ImageSize size;            ///< Of the image or the mask; 0 x 0 if it is not given.
  bool is_relative = false;  ///< Corners are fractions of the image's sides, and not pixels.
  std::string coco_id;       ///< As JSON text.
};
using Rows = std::vector<Row>;

struct Table {
  std::deque<Source> sources;  ///< Rows point to them.
  Rows rows;
};

}  // namespace wsol::listing
