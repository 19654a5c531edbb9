#include "finding.hpp"

#include <cmath>

#include "wsol/eval/overlay.hpp"
#include "wsol/metrics/boxes.hpp"

namespace wsol::prediction {
namespace {

double mean_within(const ScoreMap& map, const Box& box) {
  double sum = 0;
  for (int y = box.y0; y <= box.y1; ++y) {
    for (int x = box.x0; x <= box.x1; ++x) sum += map[(y * map_side) + x];
  }
  return sum / ((box.x1 - box.x0 + 1) * (box.y1 - box.y0 + 1));
}

}  // namespace

Finding find_object(const Localization& batch, std::int64_t place, double threshold) {
  Finding finding{.label = batch.labels[place], .map = ScoreMap(map_pixels)};
  batch.read_map(place, finding.map);
  const auto box = predicted_boxes(finding.map, threshold, /*all_contours=*/false).front();
  if (box != Box()) finding.box = box;
  finding.confidence = batch.probabilities.empty() ? mean_within(finding.map, box) : batch.probabilities[place];
  return finding;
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

std::string overlay_file(const Picture& picture, const Finding& finding, const std::string& class_name) {
  constexpr double dimmest = 0.15;
  std::array panels{picture, picture};
  for (std::size_t byte = 0; byte < picture.size(); ++byte) {
    panels[1][byte] = static_cast<std::uint8_t>(picture[byte] * std::lerp(dimmest, 1.0, finding.map[byte / 3]));
  }
  for (auto& panel : panels) {
    if (finding.box) draw_box(panel, *finding.box, predicted_colour);
  }
  const std::array captions{class_name, fmt::format("confidence {:.2f}", finding.confidence)};
  return contact_sheet(panels, captions, 2, ".png");
}

}  // namespace wsol::prediction
