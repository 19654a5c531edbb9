#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "wsol/core/delimited.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/text.hpp"
#include "wsol/lists/lists.hpp"

namespace wsol {
namespace {

constexpr const char* box_form = "id,x0,y0,x1,y1";
constexpr const char* labelled_box_form = "id,x0,y0,x1,y1,label";
constexpr std::size_t most_labels_of_an_image = 1000;
constexpr const char* mask_form = "id,mask.png,ignore.png";

bool has_fraction(double corner) { return corner != std::floor(corner); }

/// Fills in the columns for the images of image_ids.txt. Other lists may also hold rows of other images, so that a
/// subset needs only that one file cut down.
class ListReader {
 public:
  explicit ListReader(fs::path folder) : folder_(std::move(folder)) {
    DelimitedFile file(folder_ / "image_ids.txt", "id");
    lists_.ids.bytes.reserve(fs::file_size(folder_ / "image_ids.txt"));
    while (file.next()) {
      file.expect_fields(1, 1);
      lists_.ids.push_back(file.path_field(0));
      lines_.push_back(static_cast<std::int32_t>(file.line()));
    }
    if (lists_.size() == 0) throw InputError("{} lists no images", folder_ / "image_ids.txt");
    lookup_.emplace(lists_.ids);
    if (const auto twice = lookup_->first_duplicate()) {
      throw fault(*twice, fmt::format("is a duplicate of line {}", lines_[*lookup_->find(lists_.ids[*twice])]));
    }
  }

  SplitLists read(int class_count, bool needs_truth) && {
    read_labels(class_count);
    read_sizes();
    read_class_masks();
    read_truth(needs_truth);
    read_proxy();
    store_labels();
    return std::move(lists_);
  }

 private:
  InputError fault(std::int64_t image, std::string_view what) const {
    return InputError("{}:{}: {} {}", folder_ / "image_ids.txt", lines_[image], lists_.ids[image], what);
  }

  void read_labels(int class_count) {
    lists_.labels.assign(lists_.size(), -1);
    for (DelimitedFile file(folder_ / "class_labels.txt", "id,label"); file.next();) {
      file.expect_fields(2, 1 + most_labels_of_an_image);
      const auto image = lookup_->find(file.field(0));
      if (!image) continue;
      if (lists_.labels[*image] >= 0) throw file.fault(fmt::format("{} is a duplicate", file.field(0)));
      lists_.labels[*image] = file.integer(1, "label", 0, class_count - 1);
      if (file.field_count() == 2) continue;
      auto& labels = several_labels_[*image];
      for (std::size_t field = 1; field < file.field_count(); ++field) {
        const int label = file.integer(field, "label", 0, class_count - 1);
        if (!labels.insert(label).second) {
          throw file.fault(fmt::format("{} has the label {} twice; list its labels, not a 0 or 1 for each class",
                                       file.field(0), label));
        }
      }
      lists_.labels[*image] = *labels.begin();
    }
    if (const auto missing = std::ranges::find(lists_.labels, -1); missing != lists_.labels.end()) {
      throw fault(missing - lists_.labels.begin(), "has no label in class_labels.txt");
    }
  }

  bool has_label(std::int64_t image, int label) const {
    const auto several = several_labels_.find(image);
    return several == several_labels_.end() ? label == lists_.labels[image] : several->second.contains(label);
  }

  void store_labels() {
    if (several_labels_.empty() && !has_labelled_box_ && !lists_.has_class_masks()) {
      lists_.box_labels = std::vector<std::int32_t>();
      return;
    }
    for (std::int64_t image = 0; image < lists_.size(); ++image) {
      if (const auto several = several_labels_.find(image); several != several_labels_.end()) {
        lists_.all_labels.insert(lists_.all_labels.end(), several->second.begin(), several->second.end());
      } else {
        lists_.all_labels.push_back(lists_.labels[image]);
      }
      lists_.label_ends.push_back(lists_.all_labels.size());
    }
  }

  void read_class_masks() {
    if (!fs::exists(folder_ / class_masks_file)) return;
    std::vector<std::string> paths(lists_.size());
    for (DelimitedFile file(folder_ / class_masks_file, "id,mask.png"); file.next();) {
      file.expect_fields(2, 2);
      const auto image = lookup_->find(file.field(0));
      if (!image) continue;
      if (!paths[*image].empty()) throw file.fault(fmt::format("{} is a duplicate", file.field(0)));
      paths[*image] = file.path_field(1);
    }
    for (std::int64_t image = 0; image < lists_.size(); ++image) {
      if (paths[image].empty()) throw fault(image, "has no mask in class_masks.txt");
      if (lists_.sizes[image].width == 0) throw fault(image, "has a class mask but no size in image_sizes.txt");
      lists_.class_masks.push_back(paths[image]);
    }
  }

  /// The image then has no mask files of its own.
  void take_class_masks_as_truth() {
    lists_.truth_kind = TruthKind::masks;
    for (std::int64_t image = 0; image < lists_.size(); ++image) store_truth({});
  }

  void read_sizes() {
    lists_.sizes.resize(lists_.size());
    if (!fs::exists(folder_ / "image_sizes.txt")) return;
    for (DelimitedFile file(folder_ / "image_sizes.txt", "id,width,height"); file.next();) {
      file.expect_fields(3, 3);
      const auto image = lookup_->find(file.field(0));
      if (!image) continue;
      if (lists_.sizes[*image].width > 0) throw file.fault(fmt::format("{} is a duplicate", file.field(0)));
      lists_.sizes[*image] = {file.integer(1, "width", 1, max_image_side),
                              file.integer(2, "height", 1, max_image_side)};
    }
  }

  struct TruthRow {
    std::int64_t image;
    Corners box;
    std::string mask;  ///< Empty for an image with no object.
    std::string ignore;
    std::int64_t line;
    int label;  ///< Of a box.
  };

  int read_label_of_box(const DelimitedFile& file, std::int64_t image) {
    if (file.field_count() == 5) {
      if (!several_labels_.contains(image)) return lists_.labels[image];
      throw file.fault(fmt::format("{} has several classes, so each box needs its own; expected {}", file.field(0),
                                   labelled_box_form));
    }
    has_labelled_box_ = true;
    const int label = file.integer(5, "label", 0, max_classes - 1);
    if (has_label(image, label)) return label;
    throw file.fault(fmt::format("class_labels.txt does not give {} the label {}; expected {}", file.field(0), label,
                                 labelled_box_form));
  }

  Corners read_box(const DelimitedFile& file, std::int64_t image) const {
    file.expect_fields(5, 6);
    const Corners box{file.number(1, "x0", 0, max_image_side), file.number(2, "y0", 0, max_image_side),
                      file.number(3, "x1", 0, max_image_side), file.number(4, "y1", 0, max_image_side)};
    const auto [x0, y0, x1, y1] = box;
    const auto refuse = [&](std::string_view what) {
      return file.fault(fmt::format("box {} {}; expected {}", fmt::join(box, ","), what, box_form));
    };
    if (const auto* corner = std::ranges::find_if(box, has_fraction);
        corner != box.end() && std::ranges::max(box) <= 1) {
      throw file.fault(
          fmt::format("{} '{}' is not a whole number, and the box lies within one pixel; corners are in "
                      "pixels, not in fractions of the image",
                      std::array{"x0", "y0", "x1", "y1"}[corner - box.begin()], *corner));
    }
    if (x1 < x0) throw refuse("has x1 < x0");
    if (y1 < y0) throw refuse("has y1 < y0");
    const auto [width, height] = lists_.sizes[image];
    if (width == 0) throw fault(image, "has a box but no size in image_sizes.txt");
    if (std::max(x1, y1) <= 1 && std::min(width, height) > 8) {
      throw refuse("would match a blank map; give corners in pixels, and leave out an image that has no object");
    }
    // People draw boxes that overhang a little. More than that means that the sizes are wrong or swapped.
    const auto is_far_past = [](double corner, int length) {
      return static_cast<int>(corner) > length + (length / 10);
    };
    if (is_far_past(x1, width) || is_far_past(y1, height)) {
      throw refuse(fmt::format("reaches far outside the image, which image_sizes.txt says is {}x{}", width, height));
    }
    return box;
  }

  void read_truth(bool needs_truth) {
    const auto path = folder_ / "localization.txt";
    if (lists_.has_class_masks() && !fs::exists(path)) return take_class_masks_as_truth();
    if (!needs_truth && !fs::exists(path)) return;
    DelimitedFile file(path, fmt::format("{} or {}", box_form, mask_form));
    std::vector<TruthRow> rows;
    std::vector<bool> has_truth(lists_.size());
    std::string stray;
    std::optional<TruthRow> first_blank;
    auto kind = TruthKind::none;
    while (file.next()) {
      const bool is_blank = file.field_count() == 1 && file.has_empty_tail();
      if (!is_blank) file.expect_fields(2, 6);
      const auto image = lookup_->find(file.field(0));
      if (!image) {
        if (stray.empty() && file.line() > 1) stray = file.fault(file.field(0)).what();
        continue;
      }
      has_truth[*image] = true;
      if (is_blank) {
        rows.push_back({.image = *image, .line = file.line()});
        if (!first_blank) first_blank = rows.back();
        continue;
      }
      if (kind == TruthKind::none) {
        kind = file.field_count() > 3 || parse_number(file.field(1)) ? TruthKind::boxes : TruthKind::masks;
        file.set_form(kind == TruthKind::boxes ? box_form : mask_form);
      }
      if (kind == TruthKind::boxes) {
        rows.push_back({.image = *image, .box = read_box(file, *image), .label = read_label_of_box(file, *image)});
      } else if (!several_labels_.empty() || lists_.has_class_masks()) {
        throw file.fault("a mask here cannot say which class it is of; list class masks alone, in class_masks.txt");
      } else {
        file.expect_fields(2, 3);
        const auto path_if_any = [&](int index) {
          return std::string(file.field(index).empty() ? "" : file.path_field(index));
        };
        rows.push_back({.image = *image, .mask = path_if_any(1), .ignore = path_if_any(2), .line = file.line()});
      }
    }
    if (lists_.has_class_masks() && kind == TruthKind::none) return take_class_masks_as_truth();
    if (const auto missing = std::ranges::find(has_truth, false); missing != has_truth.end()) {
      if (needs_truth) throw fault(missing - has_truth.begin(), "has no box or mask in localization.txt");
      return;
    }
    if (first_blank && kind != TruthKind::masks) {
      if (!needs_truth) return;
      throw InputError("{}:{}: {} has no box or mask; only a list of masks may have images without an object", path,
                       first_blank->line, lists_.ids[first_blank->image]);
    }
    if (!stray.empty()) log::warn("{} is not in image_ids.txt; the truth of such images is left out", stray);
    lists_.truth_kind = kind;
    std::ranges::stable_sort(rows, {}, &TruthRow::image);
    for (auto first = rows.begin(); first != rows.end();) {
      const auto last = std::ranges::upper_bound(first, rows.end(), first->image, {}, &TruthRow::image);
      store_truth({first, last});
      first = last;
    }
    const auto is_fractional = [](const Corners& box) { return std::ranges::any_of(box, has_fraction); };
    if (std::ranges::none_of(lists_.exact_boxes, is_fractional)) lists_.exact_boxes = std::vector<Corners>();
  }

  void store_truth(std::span<const TruthRow> rows) {
    if (lists_.truth_kind == TruthKind::boxes) {
      for (const auto& row : rows) {
        const auto whole = [&](int corner) { return static_cast<int>(row.box[corner]); };
        lists_.boxes.push_back({whole(0), whole(1), whole(2), whole(3)});
        lists_.exact_boxes.push_back(row.box);
        lists_.box_labels.push_back(row.label);
      }
      lists_.truth_ends.push_back(lists_.boxes.size());
      return;
    }
    std::string_view ignore;
    for (const auto& row : rows) {
      if (ignore.empty()) ignore = row.ignore;
      if (!row.ignore.empty() && row.ignore != ignore) {
        throw InputError("{}:{}: {} already has the ignore mask {}; an image has one at most",
                         folder_ / "localization.txt", row.line, lists_.ids[row.image], ignore);
      }
    }
    lists_.mask_paths.push_back(ignore);
    for (const auto& row : rows) {
      if (!row.mask.empty()) lists_.mask_paths.push_back(row.mask);
    }
    lists_.truth_ends.push_back(lists_.mask_paths.size());
  }

  void read_proxy() {
    const auto path = folder_ / "image_ids_proxy.txt";
    if (!fs::exists(path)) return;
    std::vector<bool> is_taken(lists_.size());
    for (DelimitedFile file(path, "id"); file.next();) {
      file.expect_fields(1, 1);
      const auto image = lookup_->find(file.field(0));
      if (!image) continue;
      if (is_taken[*image]) throw file.fault(fmt::format("{} is a duplicate", file.field(0)));
      is_taken[*image] = true;
      lists_.proxy.push_back(*image);
    }
    if (lists_.proxy.empty()) throw InputError("{} lists no image of image_ids.txt; correct it or delete it", path);
  }

  fs::path folder_;
  SplitLists lists_;
  std::vector<std::int32_t> lines_;
  std::optional<StringLookup> lookup_;
  std::map<std::int64_t, std::set<int>> several_labels_;  ///< By image.
  bool has_labelled_box_ = false;
};

}  // namespace

bool has_lists(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / "image_ids.txt", unreadable);
}

SplitLists read_lists(const fs::path& folder, int class_count, bool needs_truth) {
  return ListReader(folder).read(class_count, needs_truth);
}

int count_listed_classes(const fs::path& dataset_folder) {
  int count = 0;
  for (const char* split : split_names) {
    if (!has_lists(dataset_folder / split)) continue;
    for (DelimitedFile file(dataset_folder / split / "class_labels.txt", "id,label"); file.next();) {
      file.expect_fields(2, 1 + most_labels_of_an_image);
      // read_lists refuses such a row if it is of a listed image. Otherwise it is a header.
      for (std::size_t field = 1; parse_number(file.field(field)); ++field) {
        count = std::max(count, file.integer(field, "label", 0, max_classes - 1) + 1);
      }
    }
  }
  return count;
}

}  // namespace wsol
