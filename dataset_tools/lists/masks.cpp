#include <algorithm>
#include <cmath>

#include "resolve.hpp"
#include "wsol/images/orientation.hpp"

namespace wsol::listing {
namespace {

/// Whether one is the other scaled, give or take rounding.
bool have_one_shape(ImageSize a, ImageSize b) {
  const double skew = std::abs(std::log(1.0 * a.width * b.height / (1.0 * a.height * b.width)));
  return skew <= 0.02 + (1.0 / std::max(std::min({a.width, a.height, b.width, b.height}), 8));
}

/// Masks are drawn on the upright picture or on the stored one, and only a quarter turn shows which.
bool may_follow_rotation(const Photo& photo, ImageSize mask, const std::string& drawn_on) {
  if (photo.orientation == 1 || drawn_on == "stored") return false;
  return !swaps_sides(photo.orientation) || !have_one_shape(mask, photo.size) ||
         have_one_shape(mask, {photo.size.height, photo.size.width});
}

void add_mask(Photo& photo, const Row& row) {
  const auto& region = row.regions.front();
  // One that is already on the grid on which all are scored was stretched on purpose.
  if (!have_one_shape(row.size, photo.size) && row.size != ImageSize{map_side, map_side}) {
    throw InputError("the mask {} is {}x{}, but its image {} is {}x{}; correct it, or leave it out with --ignore_files",
                     row.source->path, row.size.width, row.size.height, photo.id, photo.size.width, photo.size.height);
  }
  std::string rival = region.is_ignored ? photo.ignore_mask : "";
  if (!region.is_ignored && !photo.masks.empty() &&
      fs::path(photo.masks[0]).parent_path() != fs::path(region.mask).parent_path()) {
    rival = photo.masks[0];
  }
  if (!rival.empty()) {
    throw InputError("{} is ambiguous: it has the masks {} and {}; name the right folder with --masks", photo.id, rival,
                     region.mask);
  }
  if (region.is_ignored) {
    photo.ignore_mask = region.mask;
  } else {
    photo.masks.push_back(region.mask);
  }
}

}  // namespace

void resolve_masks(Photos& photos, const std::string& drawn_on, Omissions& omissions) {
  std::set<std::string> turned;
  for (auto& photo : photos) {
    for (const auto* row : photo.rows) {
      if (row->kind != RegionKind::masks || !row->source->gives_truth) continue;
      if (may_follow_rotation(photo, row->size, drawn_on)) {
        turned.insert(photo.id);
      } else {
        add_mask(photo, *row);
      }
    }
  }
  for (const auto& id : turned) omissions.add("images with an EXIF rotation that their mask may follow", id);
  std::erase_if(photos, [&](const Photo& photo) { return turned.contains(photo.id); });
  if (std::ranges::all_of(photos, [](const Photo& photo) { return photo.masks.empty(); })) {
    throw omissions.refusal("no mask is of an image of the dataset; they are matched by file name");
  }
}

}  // namespace wsol::listing
