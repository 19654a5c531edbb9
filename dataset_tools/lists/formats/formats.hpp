#pragma once

#include <map>
#include <span>

#include "../layout.hpp"
#include "../omissions.hpp"

/// A reader gives no rows if the file is of another kind, and throws an InputError if it is of its kind and damaged.
namespace wsol::listing {

class TableReader;

inline constexpr const char* unreadable_boxes = "boxes whose numbers are missing or unreadable";

/// With the split that the file's name or folders give.
Source source_of(fs::path path, std::string_view context, bool gives_truth);
/// A row of a file about many images, with the split that the file is named for.
Row row_of(Source& source, std::string name, RegionKind kind);
/// The row of a file that is named as its image is.
Row row_of_one_image(Source& source);
/// Takes the split that a field of the row names, if it names one.
void state_split(Row& row, std::string_view name);

/// The bounds of points that are given as x, y, x, y and so on.
Corners bounds_of_points(std::span<const double> points);
/// The bounds of a box that is turned clockwise about a point, by default its centre.
Corners bounds_when_turned(const Corners& box, double degrees, std::optional<std::array<double, 2>> pivot = {});
/// Whether a flag such as `difficult` is set.
bool is_yes(std::string_view text);

/// COCO, Label Studio's tasks, or a table.
Rows read_json_file(Source& source, TableReader& tables, Omissions& omissions);

/// VOC's file for one image, or CVAT's for many.
Rows read_xml(Source& source, Omissions& omissions);

/// What YOLO's label files leave to another file.
struct YoloClasses {
  std::map<int, std::string> names;  ///< If there are none, a class is called by its number.
  bool has_keypoints = false;        ///< Numbers after a box are points within it, and the line is no polygon.
};

/// Whether it is a data.yaml, classes.txt, *.names or _darknet.labels.
bool may_name_yolo_classes(std::string_view file);
/// From such files in this folder, if there are any.
std::optional<YoloClasses> read_yolo_classes(const fs::path& folder);

/// The folders and lists that a data.yaml among the `files` under `root` gives for train, val and test.
NamedSplits read_yolo_splits(const fs::path& root, const std::vector<std::string>& files);

/// Unless the file `is_named_as_image`, its first line must show it to be YOLO's. `classes` is only called if it is.
Rows read_yolo(Source& source, bool is_named_as_image, const std::function<const YoloClasses&()>& classes,
               Omissions& omissions);

/// Adds the images of the WebDataset shards among the `files` under `root`, and a row for each that has a class.
void read_webdataset(const fs::path& root, const std::vector<std::string>& files, Photos& photos, Table& table,
                     Omissions& omissions);

}  // namespace wsol::listing
