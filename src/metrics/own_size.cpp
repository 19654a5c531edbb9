#include "own_size.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "segmentation.hpp"
#include "wsol/core/error.hpp"
#include "wsol/metrics/boxes.hpp"

namespace wsol {
namespace {

constexpr GridSize grid_of_maps{map_side, map_side};
constexpr int pointing_radius = 15;

GridSize own_size_of(const ImageSample& image) {
  const auto size = image.class_mask != nullptr ? image.class_mask->size : image.size;
  if (std::min(size.height, size.width) < 1 || std::max(size.height, size.width) > longest_map_side) {
    throw InputError("{} is {}x{}; --scores needs the image's size, with 1 to {} pixels a side", image.classes[0].id,
                     size.width, size.height, longest_map_side);
  }
  return size;
}

/// A map that has the size already is never resampled. One that needs no normalising is resized once, not by way of
/// the map's grid.
std::span<const double> at_size(GridSize size, const Sample& sample, std::span<const double> scores,
                                const MapOptions& options, std::vector<double>& buffer) {
  const GridSize given{sample.height, sample.width};
  if (given == size && !options.normalization) return sample.map;
  if (given == size) {
    buffer.assign(sample.map.begin(), sample.map.end());
    normalize_values(buffer, *options.normalization, options.ivr_percentile);
    return buffer;
  }
  buffer.resize(size.pixels());
  resize_values(options.normalization ? scores : sample.map, options.normalization ? grid_of_maps : given,
                Filter::linear, size, buffer);
  return buffer;
}

/// Each pixel that a box reaches into is `mask_foreground`.
std::vector<std::uint8_t> paint_boxes(std::span<const ExactBox> boxes, GridSize size) {
  const auto pixels = [](double from, double to, int length) {
    const int first = static_cast<int>(std::clamp<double>(from, 0, length - 1));
    return std::pair(first, static_cast<int>(std::clamp<double>(std::ceil(to), first + 1, length)));
  };
  std::vector<std::uint8_t> painted(size.pixels());
  for (const auto& [x0, y0, x1, y1] : boxes) {
    const auto [left, right] = pixels(x0, x1, size.width);
    for (auto [y, bottom] = pixels(y0, y1, size.height); y < bottom; ++y) {
      std::fill_n(&painted[(y * size.width) + left], right - left, mask_foreground);
    }
  }
  return painted;
}

/// The object is where `truth` has the value `object`.
Games play_games(std::span<const double> map, GridSize size, std::span<const std::uint8_t> truth, int object) {
  if (std::ranges::find(truth, object) == truth.end()) return {};
  const auto peak = static_cast<int>(std::ranges::max_element(map) - map.begin());
  const int column = peak % size.width;
  const int row = peak / size.width;
  Games games{.pointing = truth[peak] == object ? Games::on_object : Games::missed};
  for (int y = std::max(row - pointing_radius, 0); y < std::min(row + pointing_radius, size.height); ++y) {
    for (int x = std::max(column - pointing_radius, 0); x < std::min(column + pointing_radius, size.width); ++x) {
      const bool is_near = ((x - column) * (x - column)) + ((y - row) * (y - row)) < pointing_radius * pointing_radius;
      if (is_near && truth[(y * size.width) + x] == object) games.pointing = std::max(games.pointing, Games::near);
    }
  }
  double inside = 0;
  double whole = 0;
  for (std::size_t pixel = 0; pixel < map.size(); ++pixel) {
    inside += truth[pixel] == object ? map[pixel] : 0;
    whole += map[pixel];
  }
  games.energy = whole > 0 ? static_cast<int>(std::lround(inside / whole * Games::all_energy)) : 0;
  return games;
}

/// Areas have no + 1.
bool overlaps_by_half(const ExactBox& a, const ExactBox& b) {
  const auto area = [](const ExactBox& box) { return std::max(box[2] - box[0], 0.0) * std::max(box[3] - box[1], 0.0); };
  const double shared = area({std::max(a[0], b[0]), std::max(a[1], b[1]), std::min(a[2], b[2]), std::min(a[3], b[3])});
  return shared > 0 && 2 * shared >= area(a) + area(b) - shared;
}

/// The image's one box is that of the largest contour in the maximum of its classes' maps.
Evidence corloc_evidence(const ImageSample& image, std::span<const std::span<const double>> scores) {
  ScoreMap highest(map_pixels);
  std::vector<ExactBox> truth;
  for (std::size_t place = 0; place < scores.size(); ++place) {
    const auto& sample = image.classes[place];
    if (sample.role != Sample::Role::scored) continue;
    std::ranges::transform(highest, scores[place], highest.begin(), std::ranges::max);
    truth.insert(truth.end(), sample.exact_boxes.begin(), sample.exact_boxes.end());
  }
  if (truth.empty()) throw InputError("CorLoc needs true boxes, and {} has none", image.classes[0].id);
  thread_local BoxFinder finder;
  finder.read(highest, false);
  const auto size = own_size_of(image);
  const auto scaled = [](int corner, int length) { return 1.0 * corner * length / map_side; };
  // A contour's box is cut off at the last pixel.
  const auto far = [](int corner) { return corner == map_side - 1 ? map_side : corner; };
  Evidence evidence(finder.peak() + 1);
  for (int cut = 0; cut < finder.peak(); ++cut) {
    const auto [x0, y0, x1, y1] = finder.boxes(cut).front();
    const ExactBox box{scaled(x0, size.width), scaled(y0, size.height), scaled(far(x1), size.width),
                       scaled(far(y1), size.height)};
    if (std::ranges::any_of(truth, [&](const ExactBox& one) { return overlaps_by_half(box, one); }))
      evidence[cut] = 100;
  }
  return evidence;
}

}  // namespace

ExtraEvidence measure_extras(const ImageSample& image, std::span<const std::span<const double>> scores,
                             const Extras& extras, const MapOptions& options) {
  const auto& classes = image.classes;
  ExtraEvidence found{std::vector<Games>(classes.size())};
  if (extras.has(Extra::corloc)) found.whole.corloc = corloc_evidence(image, scores);
  thread_local std::vector<std::vector<double>> buffers;
  buffers.resize(std::max(buffers.size(), classes.size()));
  std::vector<Competitor> maps(classes.size());
  const auto own_map = [&](std::size_t place) {
    if (maps[place].scores.empty()) {
      maps[place] = {classes[place].label,
                     at_size(own_size_of(image), classes[place], scores[place], options, buffers[place])};
    }
    return maps[place].scores;
  };

  for (std::size_t place = 0; place < classes.size() && extras.has_games(); ++place) {
    const auto& sample = classes[place];
    if (sample.role != Sample::Role::scored) continue;
    auto& games = found.games[place];
    if (!sample.exact_boxes.empty()) {
      const auto size = own_size_of(image);
      games = play_games(own_map(place), size, paint_boxes(sample.exact_boxes, size), mask_foreground);
    } else if (image.class_mask != nullptr) {
      games = play_games(own_map(place), image.class_mask->size, image.class_mask->values(), sample.label + 1);
    } else {
      games = play_games(scores[place], grid_of_maps, sample.mask, mask_foreground);
    }
  }
  if (!extras.has_seeds()) return found;
  if (image.class_mask == nullptr) throw InputError("seed mIoU needs class masks, and {} has none", classes[0].id);
  bool is_as_stored = true;
  for (std::size_t place = 0; place < classes.size(); ++place) {
    const bool is_untouched = own_map(place).data() == classes[place].map.data();
    is_as_stored = is_as_stored && is_untouched;
  }
  found.whole.seeds = seed_evidence(maps, *image.class_mask,
                                    is_as_stored ? classes[0].significant_bits : std::numeric_limits<double>::digits);
  return found;
}

}  // namespace wsol
