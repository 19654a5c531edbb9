#include "wsol/shards/pictures.hpp"

namespace wsol {

Picture read_picture(const Split& split, std::int64_t image) {
  Picture picture(3 * map_pixels);
  split.read_pixels(image, map_side, picture);
  return picture;
}

void draw_truth(Picture& picture, const Split& split, std::int64_t image) {
  if (split.truth_kind() == TruthKind::masks) draw_mask(picture, split.mask(image));
  if (split.truth_kind() != TruthKind::boxes) return;
  for (const auto& box : split.boxes(image)) draw_box(picture, box, truth_colour);
}

}  // namespace wsol
