#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "names.hpp"
#include "resolve.hpp"
#include "wsol/images/orientation.hpp"

namespace wsol::listing {
namespace {

ImageSize upright_size(const Photo& photo) {
  return swaps_sides(photo.orientation) ? ImageSize{photo.size.height, photo.size.width} : photo.size;
}

/// From the upright image to the stored one. EXIF's orientations are a transposition, or none, and then mirrorings.
Corners as_stored(Corners corners, const Photo& photo) {
  auto& [x0, y0, x1, y1] = corners;
  const int orientation = photo.orientation;
  if (swaps_sides(orientation)) corners = {y0, x0, y1, x1};
  if (mirrors_columns(orientation)) {
    corners = {photo.size.width - x1, y0, photo.size.width - x0, y1};
  }
  if (mirrors_rows(orientation)) {
    corners = {x0, photo.size.height - y1, x1, photo.size.height - y0};
  }
  return corners;
}

/// Which picture a row's corners are in.
enum class Frame { stored, upright, unknown, other_size };

Frame frame_of(const Row& row, const Photo& photo, const std::string& drawn_on) {
  const bool has_size = row.size.width > 0 && row.size.height > 0;
  const bool fits_stored = !has_size || row.size == photo.size;
  const bool fits_upright = !has_size || row.size == upright_size(photo);
  if (!fits_stored) return fits_upright ? Frame::upright : Frame::other_size;
  if (photo.orientation == 1 || !fits_upright || row.regions.empty()) return Frame::stored;
  if (row.source->is_prediction) return row.source->is_upright ? Frame::upright : Frame::stored;
  if (drawn_on.empty()) return Frame::unknown;
  return drawn_on == "upright" ? Frame::upright : Frame::stored;
}

/// Within a pixel, since formats round differently.
bool holds_all(const std::vector<LabelledBox>& boxes, const std::vector<LabelledBox>& others) {
  return std::ranges::all_of(others, [&](const LabelledBox& other) {
    return std::ranges::any_of(boxes, [&](const LabelledBox& own) {
      const auto& a = own.box;
      const auto& b = other.box;
      return std::max({std::abs(a.x0 - b.x0), std::abs(a.y0 - b.y0), std::abs(a.x1 - b.x1), std::abs(a.y1 - b.y1)}) <=
                 1 &&
             plain_name(own.category) == plain_name(other.category);
    });
  });
}

/// Names that one file gives to two categories, as ImageNet gives "crane" to a bird and a machine.
std::set<std::string> shared_category_names(const Table& table) {
  std::map<std::pair<const Source*, std::string>, std::string> id_of_name;
  std::set<std::string> shared;
  for (const auto& row : table.rows) {
    // Files of one image each take their numbers from one list.
    const auto* file = row.source->is_of_one_image ? nullptr : row.source;
    if (!row.source->gives_truth) continue;
    for (const auto& region : row.regions) {
      if (region.category_id.empty()) continue;
      const auto& id = id_of_name.try_emplace({file, region.category}, region.category_id).first->second;
      if (id != region.category_id) shared.insert(region.category);
    }
  }
  return shared;
}

/// A few boxes that do not fit their images are slips. Many mean that the file's numbers are not what its format says.
struct Misfits {
  std::int64_t boxes = 0;
  std::int64_t far_outside = 0;
  std::int64_t outside = 0;
  std::int64_t impossible_as_corners = 0;  ///< If the width and height were really the second corner.
  std::string example;

  /// Returns whether the box reaches far outside.
  bool add(const Corners& corners, ImageSize size) {
    const auto [x0, y0, x1, y1] = corners;
    const auto [width, height] = size;
    const bool is_far = x1 > 1.1 * width || y1 > 1.1 * height || x0 < -0.1 * width || y0 < -0.1 * height;
    ++boxes;
    if (is_far) ++far_outside;
    if (x1 > width + 2 || y1 > height + 2) ++outside;
    if (x1 - x0 <= x0 || y1 - y0 <= y0 || x1 - x0 > width + 1 || y1 - y0 > height + 1) ++impossible_as_corners;
    return is_far;
  }
  bool are_systematic() const {
    return outside + far_outside > 2 &&
           (2 * far_outside > boxes || (impossible_as_corners == 0 && 10 * outside > boxes));
  }
};

class BoxResolver {
 public:
  BoxResolver(const Table& table, std::string drawn_on, Omissions& omissions)
      : shared_names_(shared_category_names(table)), drawn_on_(std::move(drawn_on)), omissions_(omissions) {}

  void add(const Row& row, Photo& photo) {
    ++rows_;
    const auto frame = frame_of(row, photo, drawn_on_);
    if (frame == Frame::other_size) {
      other_sizes_.push_back(fmt::format("{} is {}x{}, but {} says {}x{}", photo.id, photo.size.width,
                                         photo.size.height, row.source->path, row.size.width, row.size.height));
      return omissions_.add("annotations that give their image another size", other_sizes_.back());
    }
    if (frame == Frame::unknown) {
      throw InputError(
          "{} has an EXIF rotation, and {} does not show whether its boxes were drawn on the upright picture, as most "
          "tools now do, or on the stored one; pass --drawn_on upright or --drawn_on stored, and check with "
          "wsol_data info --contact_sheet",
          photo.id, row.source->path);
    }
    auto boxes = boxes_in(row, photo, frame);
    if (photo.annotation != nullptr) {
      omissions_.add("annotations that repeat another file's", fmt::format("{} in {}", photo.id, row.source->path));
    }
    if (photo.annotation == nullptr || (boxes.size() > photo.boxes.size() && holds_all(boxes, photo.boxes))) {
      photo.boxes = std::move(boxes);
      photo.annotation = &row;
    } else if (!holds_all(photo.boxes, boxes)) {
      faults_.push_back(fmt::format(
          "{} is ambiguous: {} and {} give it different boxes; name the right ones with --boxes, or the others with "
          "--ignore_files",
          photo.id, photo.annotation->source->path, row.source->path));
    }
  }

  void refuse_faults() {
    if (rows_ == 0)
      throw omissions_.refusal("no annotation is of an image of the dataset; they are matched by file name");
    // So many mean that the images have been resized, or are not the ones that were annotated.
    if (2 * other_sizes_.size() >= rows_) faults_.insert(faults_.begin(), other_sizes_.begin(), other_sizes_.end());
    for (const auto& [file, misfits] : misfits_) {
      if (!misfits.are_systematic()) continue;
      faults_.push_back(fmt::format(
          "{} of {} boxes reach outside their images, such as {}. They may be corners where the format has a width "
          "and a height, or be of larger images; correct the file, or for a table name its columns with --columns",
          std::max(misfits.outside, misfits.far_outside), misfits.boxes, misfits.example));
    }
    if (faults_.empty()) return;
    const auto count = faults_.size();
    faults_.resize(std::min<std::size_t>(count, 20));
    throw InputError("no lists were written: {} annotation(s) cannot be used\n  {}", count, fmt::join(faults_, "\n  "));
  }

 private:
  std::vector<LabelledBox> boxes_in(const Row& row, const Photo& photo, Frame frame) {
    auto& misfits = misfits_[row.source->is_of_one_image ? "" : row.source->context];
    const auto drawn_size = frame == Frame::upright ? upright_size(photo) : photo.size;
    std::vector<LabelledBox> boxes;
    for (const auto& region : row.regions) {
      auto corners = region.corners;
      const auto example = [&] {
        return fmt::format("{:g} of {} in {}", fmt::join(corners, ","), photo.id, row.source->path);
      };
      if (region.is_ignored) {
        omissions_.add("boxes of crowds, and of difficult or ignored objects", example());
        continue;
      }
      for (std::size_t side = 0; row.is_relative && side < corners.size(); ++side) {
        corners[side] *= side % 2 == 0 ? drawn_size.width : drawn_size.height;
      }
      const auto outside_before = misfits.outside;
      const bool is_far_outside = misfits.add(corners, drawn_size);
      if (misfits.example.empty() && (is_far_outside || misfits.outside > outside_before)) misfits.example = example();
      if (frame == Frame::upright) corners = as_stored(corners, photo);
      const auto inside = [](double value, int limit) {
        return static_cast<int>(std::lround(std::clamp<double>(value, 0, limit)));
      };
      const auto [width, height] = photo.size;
      const Box box{inside(corners[0], width), inside(corners[1], height), inside(corners[2], width),
                    inside(corners[3], height)};
      if (box.x1 <= box.x0 || box.y1 <= box.y0 || std::max(box.x1, box.y1) <= 1) {
        omissions_.add("boxes that are reversed, empty, outside the image or not in pixels", example());
        continue;
      }
      if (is_far_outside) omissions_.add("parts of boxes that reach far outside the image", example());
      auto category = composed(region.category);
      if (shared_names_.contains(region.category) && !region.category_id.empty()) {
        category += fmt::format(" ({})", region.category_id);
      }
      boxes.push_back({category, box, &region});
    }
    return boxes;
  }

  std::set<std::string> shared_names_;
  std::string drawn_on_;
  Omissions& omissions_;
  std::size_t rows_ = 0;
  std::map<std::string, Misfits> misfits_;  ///< By file. Those of one image each count as one.
  std::vector<std::string> other_sizes_;
  std::vector<std::string> faults_;
};

}  // namespace

void resolve_boxes(Photos& photos, const Table& table, const std::string& drawn_on, Omissions& omissions) {
  BoxResolver resolver(table, drawn_on, omissions);
  for (auto& photo : photos) {
    for (const auto* row : photo.rows) {
      if (row->kind == RegionKind::boxes && row->source->gives_truth) resolver.add(*row, photo);
    }
  }
  resolver.refuse_faults();
  if (std::ranges::all_of(photos, [](const Photo& photo) { return photo.boxes.empty(); })) {
    throw omissions.refusal("no box can be used");
  }
}

}  // namespace wsol::listing
