#include "wsol/shards/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/random.hpp"
#include "wsol/images/image.hpp"
#include "wsol/lists/lists.hpp"

namespace wsol {
namespace {

using Colour = std::array<int, 3>;
constexpr std::array<Colour, 6> class_colours{
    {{215, 50, 45}, {50, 185, 65}, {55, 85, 220}, {225, 200, 45}, {195, 60, 200}, {45, 200, 205}}};

/// Between an ellipse (power 2) and a rectangle, filling its box.
struct Shape {
  Box box;
  double power = 2;

  /// Under 1 inside the shape.
  double radius(int x, int y) const {
    const auto term = [&](int at, int low, int high) {
      return std::pow(std::abs((2.0 * at) - low - high) / (high - low + 1), power);
    };
    return term(x, box.x0, box.x1) + term(y, box.y0, box.y1);
  }
};

Shape place_shape(RandomStream& random, ImageSize size, double smallest, double largest) {
  const auto stretch = [&](int length) {
    const int extent = std::max(2, static_cast<int>(length * std::lerp(smallest, largest, random.uniform())));
    const double inset = 0.35 * random.uniform();
    const int start = static_cast<int>((length - extent) * (random.chance(0.5) ? inset : 1 - inset));
    return std::pair(start, start + extent - 1);
  };
  const auto [x0, x1] = stretch(size.width);
  const auto [y0, y1] = stretch(size.height);
  return {{x0, y0, x1, y1}, 2 + (4 * random.uniform())};
}

struct Scene {
  ImageSize size;
  Shape object;
  std::vector<std::uint8_t> rgb;
  std::vector<std::uint8_t> mask;
  std::vector<std::uint8_t> ignored;  ///< A rim around the object.
};

Scene draw_scene(RandomStream& random, int side, int label) {
  const auto length = [&] { return (side * 3 / 4) + static_cast<int>(random.below((side / 2) + 1)); };
  Scene scene{.size = {length(), length()}};
  const auto [width, height] = scene.size;
  std::vector<int> grey(width * height, 90 + static_cast<int>(random.below(70)));
  for (int piece = 0; piece < 14; ++piece) {
    const auto x0 = random.below(width);
    const auto y0 = random.below(height);
    const auto x1 = std::min<std::int64_t>(width, x0 + 2 + random.below(width / 3));
    const auto y1 = std::min<std::int64_t>(height, y0 + 2 + random.below(height / 3));
    const int level = 55 + static_cast<int>(random.below(140));
    for (auto y = y0; y < y1; ++y) std::fill_n(&grey[(y * width) + x0], x1 - x0, level);
  }
  scene.object = place_shape(random, scene.size, 0.3, 0.55);
  const double brightness = 0.85 + (0.25 * random.uniform());
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const double radius = scene.object.radius(x, y);
      const int phase = std::array{x, y, x + y}[label % 3];
      const double shade = brightness * (phase / 4 % 2 == 0 ? 1 : 0.8);
      const int noise = static_cast<int>(random.below(13)) - 6;
      for (const int channel : class_colours[label]) {
        const int value = radius < 1 ? static_cast<int>(channel * shade) : grey[(y * width) + x];
        scene.rgb.push_back(std::clamp(value + noise, 0, 255));
      }
      scene.mask.push_back(radius < 1 ? 255 : 0);
      scene.ignored.push_back(radius < 1.15 ? 255 : 0);
    }
  }
  return scene;
}

/// Not synced one by one: the lists, which are written last, are what makes the dataset exist.
void save(const fs::path& path, std::span<const std::uint8_t> pixels, ImageSize size) {
  fs::create_directories(path.parent_path());
  if (!(std::ofstream(path, std::ios::binary) << encode_image(pixels, size, path.extension())).flush()) {
    throw Error("cannot write {}", path);
  }
}

void generate_split(const DataOptions& where, const ShapesOptions& options, const std::string& split, int images) {
  const auto masks = (where.mask_root.empty() ? where.data_root : where.mask_root) / options.name;
  SplitLists lists;
  lists.truth_kind = options.truth == TruthKind::masks && split == "train" ? TruthKind::none : options.truth;
  for (int image = 0; image < images; ++image) {
    const int label = image % options.classes;
    RandomStream random(options.seed, options.name + split, {image});
    const auto scene = draw_scene(random, options.image_side, label);
    const auto stem = fmt::format("{}/{}/{:05}", split, label, image);
    lists.ids.push_back(stem + (image % 10 == 9 ? ".png" : ".jpg"));
    lists.labels.push_back(label);
    lists.sizes.push_back(scene.size);
    save(where.data_root / options.name / lists.ids[image], scene.rgb, scene.size);
    if (lists.truth_kind == TruthKind::boxes) lists.boxes.push_back(scene.object.box);
    if (lists.truth_kind == TruthKind::masks) {
      for (const auto& [ending, pixels] : {std::pair("_ignore.png", &scene.ignored), {"_mask.png", &scene.mask}}) {
        lists.mask_paths.push_back(stem + ending);
        save(masks / (stem + ending), *pixels, scene.size);
      }
    }
    if (lists.truth_kind != TruthKind::none) lists.truth_ends.push_back(lists.boxes.size() + lists.mask_paths.size());
  }
  write_lists(lists, where.metadata_root / options.name / split);
}

}  // namespace

DataOptions generate_shapes(DataOptions where, const ShapesOptions& options) {
  if (options.classes < 1 || options.classes > std::ssize(class_colours) || options.image_side < 8) {
    throw InputError("shapes come in 1 to {} classes, in images of side 8 or more", class_colours.size());
  }
  const std::array counts{options.train_images, options.val_images, options.test_images};
  for (std::size_t split = 0; split < counts.size(); ++split) {
    fs::remove(where.metadata_root / options.name / split_names[split] / "image_ids.txt");  // Of an earlier drawing.
    if (counts[split] > 0) generate_split(where, options, split_names[split], counts[split]);
  }
  where.dataset_name = options.name;
  return where;
}

}  // namespace wsol
