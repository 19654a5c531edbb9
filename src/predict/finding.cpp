#include "finding.hpp"

#include <algorithm>

#include "wsol/metrics/boxes.hpp"

namespace wsol::prediction {
namespace {

/// Two classes' boxes that agree so well are of one object, which keeps the likelier class.
constexpr double iou_of_one_object = 0.7;

double mean_within(const ScoreMap& map, const Box& box) {
  double sum = 0;
  for (int y = box.y0; y <= box.y1; ++y) {
    for (int x = box.x0; x <= box.x1; ++x) sum += map[(y * map_side) + x];
  }
  return sum / ((box.x1 - box.x0 + 1) * (box.y1 - box.y0 + 1));
}

}  // namespace

Finding find_objects(const Localization& batch, int place, std::optional<double> threshold, bool all_regions) {
  Finding finding;
  for (std::int64_t position = 0; position < std::ssize(batch.images); ++position) {
    if (batch.images[position] != place) continue;
    const int label = batch.labels[position];
    auto& map = finding.maps.emplace_back(map_pixels);
    batch.read_map(position, map);
    for (auto& region : find_regions(map, threshold, all_regions)) {
      const auto is_the_same_object = [&](const Instance& other) {
        return other.label != label && iou(other.region.box, region.box) >= iou_of_one_object;
      };
      if (std::ranges::any_of(finding.instances, is_the_same_object)) continue;
      const double score = batch.probabilities.empty() ? mean_within(map, region.box) : batch.probabilities[position];
      finding.instances.push_back({label, score, std::move(region), finding.maps.size() - 1});
    }
  }
  return finding;
}

}  // namespace wsol::prediction
