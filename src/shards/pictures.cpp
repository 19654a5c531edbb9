#include "wsol/shards/pictures.hpp"

#include <cstring>
#include <map>
#include <set>

#include "wsol/core/checksum.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/text.hpp"

namespace wsol {
namespace {

Image read_square(const Split& split, std::int64_t image, int side) {
  std::vector<std::uint8_t> rgb(3 * side * side);
  split.read_pixels(image, side, rgb);
  Image square{{side, side}, std::vector<std::uint32_t>(side * side)};
  for (int pixel = 0; pixel < side * side; ++pixel) std::memcpy(&square.pixels[pixel], &rgb[3 * pixel], 3);
  return square;
}

Image read_sharpest(const Split& split, std::int64_t image, int side, int wanted_side) {
  const auto file = split.origin().images.folder / split.id(image);
  if (std::error_code absent; fs::file_size(file, absent) <= max_image_bytes) {
    const auto bytes = read_file(file);
    if (checksum(bytes) == split.content(image)) return decode_image(bytes, split.id(image));
  }
  try {
    return read_square(split, image, wanted_side);
  } catch (const InputError&) {
    return read_square(split, image, side);  // The shards hold it at this size alone.
  }
}

}  // namespace

Picture read_picture(const Split& split, std::int64_t image, int side, int longer_side) {
  return picture_of(read_sharpest(split, image, side, longer_side), longer_side, split.image_size(image));
}

std::vector<std::string> class_names_to_show(const Split& split) {
  if (!split.class_names().empty()) return split.class_names();
  std::map<int, std::set<std::string>> folders_of_label;
  std::map<std::string, std::set<int>> labels_of_folder;
  for (std::int64_t image = 0; image < split.size(); ++image) {
    const auto folder = fs::path(split.id(image)).parent_path().filename().string();
    for (const int label : split.labels(image)) {
      folders_of_label[label].insert(folder);
      labels_of_folder[folder].insert(label);
    }
  }
  std::vector<std::string> names(split.class_count());
  for (int label = 0; label < split.class_count(); ++label) {
    const auto& folders = folders_of_label[label];
    const auto own = folders.size() == 1 && labels_of_folder[*folders.begin()].size() == 1 ? *folders.begin() : "";
    names[label] = own.empty() || parse_number(own) || labels_of_folder.size() == 1 ? fmt::to_string(label) : own;
  }
  return names;
}

void draw_truth(Picture& picture, const Split& split, std::int64_t image) {
  if (split.truth_kind() == TruthKind::masks) draw_mask(picture, split.mask(image));
  if (split.truth_kind() != TruthKind::boxes) return;
  for (const auto& box : split.boxes(image)) draw_box(picture, box, truth_colour);
}

}  // namespace wsol
