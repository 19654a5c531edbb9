#include "regions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wsol/metrics/boxes.hpp"

namespace wsol::prediction {
namespace {

constexpr double quality_margin = 0.15;
/// Half a patch of DINOv2. Anything smaller is a ripple of the cubic resize, or cannot be told from one.
constexpr std::size_t least_region_pixels = 98;

/// A map as the benchmark quantises it.
using Levels = std::vector<std::uint8_t>;

int otsu_level(const Levels& levels) {
  std::array<double, 256> counts{};
  for (const auto level : levels) ++counts[level];
  const double total = std::accumulate(levels.begin(), levels.end(), 0.0);
  double darker = 0;
  double darker_total = 0;
  double best_variance = 0;
  int best = 0;
  for (int level = 0; level < std::ssize(counts); ++level) {
    darker += counts[level];
    darker_total += counts[level] * level;
    const double variance =
        std::pow((total * darker) - (darker_total * map_pixels), 2) / std::max(darker * (map_pixels - darker), 1.0);
    if (variance > best_variance) best = level;
    best_variance = std::max(best_variance, variance);
  }
  return best;
}

Box box_around(const std::vector<int>& pixels) {
  Box box{map_side, map_side, 0, 0};
  for (const int pixel : pixels) {
    const int x = pixel % map_side;
    const int y = pixel / map_side;
    box = {std::min(box.x0, x), std::min(box.y0, y), std::max(box.x1, x + 1), std::max(box.y1, y + 1)};
  }
  return {box.x0, box.y0, std::min(box.x1, map_side - 1), std::min(box.y1, map_side - 1)};
}

/// The regions above `cut` that hold any of `starts`, the larger first.
std::vector<Region> regions_from(const std::vector<int>& starts, Levels levels, int cut) {
  std::vector<Region> regions;
  const auto take = [&](int pixel) { return std::exchange(levels[pixel], 0) > cut; };
  for (const int start : starts) {
    if (!take(start)) continue;
    std::vector pixels{start};
    for (std::size_t next = 0; next < pixels.size(); ++next) {
      const int column = pixels[next] % map_side;
      const int row = pixels[next] / map_side;
      for (int y = std::max(row - 1, 0); y <= std::min(row + 1, map_side - 1); ++y) {
        for (int x = std::max(column - 1, 0); x <= std::min(column + 1, map_side - 1); ++x) {
          if (take((y * map_side) + x)) pixels.push_back((y * map_side) + x);
        }
      }
    }
    regions.push_back({box_around(pixels), std::move(pixels), (cut + 1) / 255.0});
  }
  std::ranges::stable_sort(regions, std::greater(), [](const Region& region) { return region.pixels.size(); });
  return regions;
}

/// Where the higher threshold breaks the region up, its largest part stands for it.
double quality_of(const Region& region, const Levels& levels, double threshold, int peak) {
  const auto wider = regions_from(region.pixels, levels, cut_at(std::max(threshold - quality_margin, 0.0), peak));
  const auto narrower =
      regions_from(region.pixels, levels, std::min(cut_at(threshold + quality_margin, peak), peak - 1));
  return narrower.empty() ? 0 : iou(wider.front().box, narrower.front().box);
}

/// Where a pixel's centre falls among the map's rows or columns.
struct Between {
  int first;
  int second;
  double share_of_second;

  Between(int pixel, int side) {
    const double place = std::clamp(((pixel + 0.5) * map_side / side) - 0.5, 0.0, map_side - 1.0);
    first = static_cast<int>(place);
    second = std::min(first + 1, map_side - 1);
    share_of_second = place - first;
  }
};

}  // namespace

std::vector<Region> find_regions(const ScoreMap& map, std::optional<double> threshold, bool all) {
  Levels levels(map_pixels);
  std::ranges::transform(map, levels.begin(), [](double score) { return static_cast<std::uint8_t>(score * 255); });
  const int peak = std::ranges::max(levels);
  if (peak == 0) return {};
  if (!threshold) threshold = (otsu_level(levels) + 0.5) / peak;
  std::vector<int> every_pixel(map_pixels);
  std::iota(every_pixel.begin(), every_pixel.end(), 0);
  auto regions = regions_from(every_pixel, levels, cut_at(*threshold, peak));
  if (regions.empty()) return {};

  // The benchmark measures a contour by the area within it, holes included.
  const auto largest = std::ranges::find(regions, predicted_boxes(map, *threshold, false).front(), &Region::box);
  if (largest != regions.end()) std::rotate(regions.begin(), largest, std::next(largest));
  const auto is_unwanted = [&](const Region& region) { return !all || region.pixels.size() < least_region_pixels; };
  regions.erase(std::remove_if(std::next(regions.begin()), regions.end(), is_unwanted), regions.end());
  for (auto& region : regions) region.quality = quality_of(region, levels, *threshold, peak);
  return regions;
}

std::array<double, 4> in_own_pixels(const Box& box, ImageSize size) {
  const auto hundredths = [](int place, int side) { return std::round(100.0 * place * side / map_side); };
  // The benchmark's boxes end one past their contour, except at the far edges, where they are cut back to the grid.
  const auto end = [](int corner) { return corner == map_side - 1 ? map_side : corner; };
  const double left = hundredths(box.x0, size.width);
  const double top = hundredths(box.y0, size.height);
  return {left / 100, top / 100, (hundredths(end(box.x1), size.width) - left) / 100,
          (hundredths(end(box.y1), size.height) - top) / 100};
}

std::vector<std::uint8_t> mask_of(const Region& region, const ScoreMap& map, ImageSize size) {
  auto alone = map;
  std::ranges::replace_if(alone, [&](double score) { return score >= region.threshold; }, 0);
  for (const int pixel : region.pixels) alone[pixel] = map[pixel];
  const auto [left, top, width, height] = in_own_pixels(region.box, size);
  const int first_column = static_cast<int>(std::lround(left));
  std::vector<Between> columns;
  for (int x = first_column; x < std::lround(left + width); ++x) columns.emplace_back(x, size.width);

  std::vector<std::uint8_t> mask(std::size_t{1} * size.width * size.height);
  std::array<double, map_side> line{};
  for (int y = static_cast<int>(std::lround(top)); y < std::lround(top + height); ++y) {
    const Between rows(y, size.height);
    for (int x = 0; x < map_side; ++x) {
      line[x] =
          std::lerp(alone[(rows.first * map_side) + x], alone[(rows.second * map_side) + x], rows.share_of_second);
    }
    auto* pixel = mask.data() + (std::size_t{1} * y * size.width) + first_column;
    for (const auto& [first, second, share] : columns) {
      *pixel++ = line[first] + ((line[second] - line[first]) * share) >= region.threshold ? 255 : 0;
    }
  }
  return mask;
}

}  // namespace wsol::prediction
