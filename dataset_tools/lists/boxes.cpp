#include "boxes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "image_finder.hpp"
#include "names.hpp"
#include "wsol/images/orientation.hpp"

namespace wsol {
namespace {

ImageSize upright_size(const Photo& photo) {
  return swaps_sides(photo.orientation) ? ImageSize{photo.size.height, photo.size.width} : photo.size;
}

/// From the upright image to the stored one. EXIF's orientations are a transposition, or none, and then mirrorings.
Corners as_stored(Corners corners, const Photo& photo) {
  auto& [x0, y0, x1, y1] = corners;
  const int orientation = photo.orientation;
  if (swaps_sides(orientation)) corners = {y0, x0, y1, x1};
  if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8) {
    corners = {photo.size.width - x1, y0, photo.size.width - x0, y1};
  }
  if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) {
    corners = {x0, photo.size.height - y1, x1, photo.size.height - y0};
  }
  return corners;
}

/// Which picture an annotation's corners are in.
enum class Frame { stored, upright, unknown, other_size };

Frame frame_of(const AnnotatedImage& annotation, const Photo& photo) {
  if (annotation.is_relative) return Frame::upright;
  const bool has_size = annotation.size.width > 0 && annotation.size.height > 0;
  const bool fits_stored = !has_size || annotation.size == photo.size;
  const bool fits_upright = !has_size || annotation.size == upright_size(photo);
  if (!fits_stored) return fits_upright ? Frame::upright : Frame::other_size;
  const bool is_predicted = !annotation.objects.empty() && annotation.objects.front().score;
  return photo.orientation == 1 || !fits_upright || is_predicted ? Frame::stored : Frame::unknown;
}

std::vector<LabelledBox> boxes_in(const AnnotatedImage& annotation, const Photo& photo, Frame frame,
                                  Omissions& omissions) {
  std::vector<LabelledBox> boxes;
  for (const auto& object : annotation.objects) {
    auto corners = object.corners;
    if (annotation.is_relative) {
      const auto [width, height] = upright_size(photo);
      corners = {corners[0] * width, corners[1] * height, corners[2] * width, corners[3] * height};
    }
    if (frame == Frame::upright) corners = as_stored(corners, photo);
    const auto [width, height] = photo.size;
    const auto inside = [](double value, int limit) {
      return static_cast<int>(std::lround(std::clamp<double>(value, 0, limit)));
    };
    const Box box{inside(corners[0], width), inside(corners[1], height), inside(corners[2], width),
                  inside(corners[3], height)};
    const auto note = [&](const char* cause) {
      omissions.add(cause, fmt::format("{:g} of {} in {}", fmt::join(corners, ","), photo.id, annotation.origin));
    };
    if (box.x1 <= box.x0 || box.y1 <= box.y0 || std::max(box.x1, box.y1) <= 1) {
      note("boxes that are reversed, empty, outside the image or not in pixels");
      continue;
    }
    if (corners[2] > 1.1 * width || corners[3] > 1.1 * height) note("parts of boxes that reach far outside the image");
    boxes.push_back({object.category, box, object.score});
  }
  return boxes;
}

/// Within a pixel, since formats round differently.
bool holds_all(const std::vector<LabelledBox>& boxes, const std::vector<LabelledBox>& others) {
  return std::ranges::all_of(others, [&](const LabelledBox& other) {
    return std::ranges::any_of(boxes, [&](const LabelledBox& own) {
      const auto& a = own.box;
      const auto& b = other.box;
      return plain_name(own.category) == plain_name(other.category) &&
             std::max({std::abs(a.x0 - b.x0), std::abs(a.y0 - b.y0), std::abs(a.x1 - b.x1), std::abs(a.y1 - b.y1)}) <=
                 1;
    });
  });
}

class BoxAttacher {
 public:
  BoxAttacher(Photos& photos, const fs::path& given, Omissions& omissions)
      : photos_(photos),
        top_(fs::is_directory(given) ? given : given.parent_path()),
        omissions_(omissions),
        finder_(photos),
        claims_(photos.size()) {}

  void match(const AnnotatedImage& annotation) {
    ImageFinder::Match found;
    for (const auto& name : annotation.names) {
      if (!found.photos.empty()) break;
      found = finder_.find(name, annotation.origin);
      if (&name != &annotation.names.front()) found.strength = {0, 0};
    }
    if (found.photos.empty()) {
      omissions_.add("annotations of images that are not there",
                     fmt::format("{} in {}", annotation.names[0], annotation.origin));
    } else if (found.photos.size() > 1) {
      faults_.push_back(fmt::format("{} in {} is ambiguous: it could be {} or {}; give it its folders",
                                    annotation.names[0], annotation.origin, photos_[found.photos[0]].id,
                                    photos_[found.photos[1]].id));
    } else {
      auto& claim = claims_[found.photos.front()];
      if (found.strength > claim.strength) {
        for (const auto* weaker : claim.annotations) note_outdone(*weaker);
        claim = {found.strength, {}};
      }
      if (found.strength == claim.strength) {
        claim.annotations.push_back(&annotation);
      } else {
        note_outdone(annotation);
      }
    }
  }

  void attach() {
    std::size_t annotated = 0;
    for (std::size_t photo = 0; photo < photos_.size(); ++photo) {
      const AnnotatedImage* taken = nullptr;
      for (const auto* annotation : claims_[photo].annotations) attach_one(*annotation, photos_[photo], taken);
      annotated += claims_[photo].annotations.size();
    }
    // A few are slips. So many mean that the images have been resized, or are not the ones that were annotated.
    if (2 * other_sizes_.size() >= annotated) faults_.insert(faults_.begin(), other_sizes_.begin(), other_sizes_.end());
    if (annotated == 0 && faults_.empty()) {
      throw InputError("no annotation is of an image of the dataset; they are matched by file name{}",
                       omissions_.format());
    }
    if (faults_.empty()) return;
    const auto count = faults_.size();
    faults_.resize(std::min<std::size_t>(count, 20));
    throw InputError("no lists were written: {} annotation(s) cannot be used\n  {}", count, fmt::join(faults_, "\n  "));
  }

 private:
  /// The surest annotations of one image.
  struct Claim {
    std::pair<int, int> strength{-1, -1};
    std::vector<const AnnotatedImage*> annotations;
  };

  void note_outdone(const AnnotatedImage& annotation) {
    omissions_.add("annotations of an image that has one by a closer path",
                   fmt::format("{} in {}", annotation.names[0], annotation.origin));
  }

  std::string split_of_file(const AnnotatedImage& annotation) const {
    const auto path = annotation.origin.lexically_proximate(top_.lexically_normal());
    auto split = path.stem() == fs::path(annotation.names[0]).filename() ? "" : split_in_name(path.stem().native());
    for (const auto& folder : folders_of_path(path)) {
      if (split.empty()) split = split_of_name(folder);
    }
    return split;
  }

  void attach_one(const AnnotatedImage& annotation, Photo& photo, const AnnotatedImage*& taken) {
    const auto frame = frame_of(annotation, photo);
    if (frame == Frame::other_size) {
      other_sizes_.push_back(fmt::format("{} is {}x{}, but {} says {}x{}", photo.id, photo.size.width,
                                         photo.size.height, annotation.origin, annotation.size.width,
                                         annotation.size.height));
      return omissions_.add("annotations that give their image another size", other_sizes_.back());
    }
    if (frame == Frame::unknown) {
      return omissions_.add("annotations that do not show whether they follow their image's EXIF rotation", photo.id);
    }
    const auto split = split_of_file(annotation);
    if (photo.split.empty() && !split.empty() && !photo.annotated_split.empty() && split != photo.annotated_split) {
      faults_.push_back(fmt::format("{} is annotated for both {} and {}; an image belongs to one split", photo.id,
                                    photo.annotated_split, split));
    }
    if (!split.empty()) photo.annotated_split = split;
    auto boxes = boxes_in(annotation, photo, frame, omissions_);
    if (taken != nullptr)
      omissions_.add("annotations that repeat another file's", fmt::format("{} in {}", photo.id, annotation.origin));
    if (taken == nullptr || (boxes.size() > photo.boxes.size() && holds_all(boxes, photo.boxes))) {
      photo.boxes = std::move(boxes);
      taken = &annotation;
    } else if (!holds_all(photo.boxes, boxes)) {
      faults_.push_back(
          fmt::format("{} is ambiguous: {} and {} give it different boxes; name the right ones with --boxes", photo.id,
                      taken->origin, annotation.origin));
    }
  }

  Photos& photos_;
  fs::path top_;
  Omissions& omissions_;
  ImageFinder finder_;
  std::vector<Claim> claims_;
  std::vector<std::string> other_sizes_;
  std::vector<std::string> faults_;
};

}  // namespace

void attach_boxes(Photos& photos, const Annotations& annotations, const fs::path& given, Omissions& omissions) {
  BoxAttacher attacher(photos, given, omissions);
  for (const auto& annotation : annotations) attacher.match(annotation);
  attacher.attach();
}

}  // namespace wsol
