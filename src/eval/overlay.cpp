#include "wsol/eval/overlay.hpp"

#include <algorithm>
#include <cmath>

#include "wsol/metrics/boxes.hpp"
#include "wsol/metrics/resize.hpp"

namespace wsol {
namespace {

/// Ever lighter, and without the green of the truth or the blue of the prediction.
constexpr std::array<Rgb, 5> heat_colours{{{0, 0, 20}, {90, 20, 120}, {200, 50, 80}, {250, 140, 10}, {255, 250, 150}}};

/// Over the picture in grey, so that a colour stands for a score alone.
Picture draw_heat(Picture picture, const ScoreMap& map) {
  const auto scores = map_over(map, picture.size);
  for (std::size_t pixel = 0; pixel < scores.size(); ++pixel) {
    const double place = std::clamp(scores[pixel], 0.0, 1.0) * (heat_colours.size() - 1);
    const auto below = std::min(static_cast<std::size_t>(place), heat_colours.size() - 2);
    auto* rgb = &picture.rgb[3 * pixel];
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
  int both = 0;
  int either = 0;
  for (int pixel = 0; pixel < map_pixels; ++pixel) {
    const bool is_taken = map[pixel] >= threshold;
    both += int{is_taken && truth[pixel] == mask_foreground};
    either += int{truth[pixel] == mask_foreground || (is_taken && truth[pixel] != mask_ignored)};
  }
  overlay.iou = 100.0 * both / std::max(either, 1);

  draw_mask(overlay.panels[0], truth);
  const auto size = overlay.panels[0].size;
  const auto scores = map_over(map, size);
  const auto is_taken = [&](int x, int y) {
    return std::min(x, y) >= 0 && x < size.width && y < size.height && scores[(y * size.width) + x] >= threshold;
  };
  constexpr int reach = 3;
  for (int pixel = 0; pixel < std::ssize(scores); ++pixel) {
    const int x = pixel % size.width;
    const int y = pixel / size.width;
    const bool is_inner =
        is_taken(x - reach, y) && is_taken(x + reach, y) && is_taken(x, y - reach) && is_taken(x, y + reach);
    if (!is_taken(x, y) || is_inner) continue;
    for (auto& panel : overlay.panels) std::ranges::copy(predicted_colour, &panel.rgb[3 * pixel]);
  }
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

std::vector<double> map_over(const ScoreMap& map, ImageSize size) {
  std::vector<double> scores(size.width * size.height);
  resize_values(map, {map_side, map_side}, Filter::linear, {size.height, size.width}, scores);
  return scores;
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
