#include "wsol/eval/overlay.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "wsol/metrics/boxes.hpp"

namespace wsol {
namespace {

/// Ever lighter, and without the green of the truth or the blue of the prediction.
constexpr std::array<Rgb, 5> heat_colours{{{0, 0, 20}, {90, 20, 120}, {200, 50, 80}, {250, 140, 10}, {255, 250, 150}}};

/// Over the picture in grey, so that a colour stands for a score alone.
Picture draw_heat(Picture picture, const ScoreMap& map) {
  for (int pixel = 0; pixel < map_pixels; ++pixel) {
    const double place = std::clamp(map[pixel], 0.0, 1.0) * (heat_colours.size() - 1);
    const auto below = std::min(static_cast<std::size_t>(place), heat_colours.size() - 2);
    auto* rgb = &picture[3 * pixel];
    const double grey = (rgb[0] + rgb[1] + rgb[2]) / 3.0;
    for (int channel = 0; channel < 3; ++channel) {
      const double heat = std::lerp(heat_colours[below][channel], heat_colours[below + 1][channel], place - below);
      rgb[channel] = static_cast<std::uint8_t>(std::lerp(grey, heat, 0.7));
    }
  }
  return picture;
}

void draw_boxes(const std::vector<Box>& truth, Overlay& overlay) {
  auto& candidates = overlay.candidates;
  const auto fit = [&](const Box& box) {
    double best = 0;
    for (const auto& true_box : truth) best = std::max(best, iou(box, true_box));
    return best;
  };
  std::ranges::stable_sort(candidates, std::greater(), fit);
  const auto best = candidates.front();
  overlay.iou = std::floor(100 * fit(best));
  // Thicker than the prediction, which would otherwise hide it where they agree.
  for (const auto& box : truth) draw_box(overlay.panels[0], box, truth_colour, 3);
  for (const auto& box : candidates) draw_box(overlay.panels[1], box, predicted_colour, 1);
  for (auto& panel : overlay.panels) draw_box(panel, best, predicted_colour);
}

void draw_region(const ScoreMap& map, double threshold, const TruthMask& truth, Overlay& overlay) {
  const auto is_taken = [&](int x, int y) {
    return std::min(x, y) >= 0 && std::max(x, y) < map_side && map[(y * map_side) + x] >= threshold;
  };
  draw_mask(overlay.panels[0], truth);
  int both = 0;
  int either = 0;
  for (int pixel = 0; pixel < map_pixels; ++pixel) {
    const int x = pixel % map_side;
    const int y = pixel / map_side;
    both += int{is_taken(x, y) && truth[pixel] == mask_foreground};
    either += int{truth[pixel] == mask_foreground || (is_taken(x, y) && truth[pixel] != mask_ignored)};
    const bool is_inner = is_taken(x - 2, y) && is_taken(x + 2, y) && is_taken(x, y - 2) && is_taken(x, y + 2);
    if (!is_taken(x, y) || is_inner) continue;
    for (auto& panel : overlay.panels) std::ranges::copy(predicted_colour, &panel[3 * pixel]);
  }
  overlay.iou = 100.0 * both / std::max(either, 1);
}

}  // namespace

Overlay draw_overlay(const Picture& picture, const ScoreMap& map, const Split& split, std::int64_t image,
                     const Rule& rule, double threshold) {
  Overlay overlay{{picture, draw_heat(picture, map)}};
  if (rule.has_masks) {
    draw_region(map, threshold, split.mask(image), overlay);
  } else {
    overlay.heat = overlay.panels[1];
    overlay.candidates = predicted_boxes(map, threshold, rule.all_contours);
    draw_boxes(split.boxes(image), overlay);
  }
  return overlay;
}

Picture as_picture(std::span<const std::uint8_t> rgb, int side) {
  Image seen{{side, side}, std::vector<std::uint32_t>(side * side)};
  for (int pixel = 0; pixel < side * side; ++pixel) std::memcpy(&seen.pixels[pixel], &rgb[3 * pixel], 3);
  Picture picture(3 * map_pixels);
  resize_image(seen, map_side, picture);
  return picture;
}

Picture read_as_seen(const Split& images, std::int64_t index, int side) {
  std::vector<std::uint8_t> rgb(3 * side * side);
  images.read_pixels(index, side, rgb);
  return as_picture(rgb, side);
}

std::vector<ScoreMap> read_all_maps(MapSource& source, const Split& images) {
  std::vector<ImageRange> batches(images.size());
  for (std::int64_t image = 0; image < images.size(); ++image) batches[image] = {image, 1};
  source.begin(images, batches);
  std::vector maps(images.size(), ScoreMap(map_pixels));
  for (auto& map : maps) source.next().read_map(0, map);
  return maps;
}

}  // namespace wsol
