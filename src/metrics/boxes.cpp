#include "wsol/metrics/boxes.hpp"

#include <algorithm>
#include <array>

#include "components.hpp"
#include "largest_contour.hpp"
#include "vector_loops.hpp"
#include "wsol/core/error.hpp"

namespace wsol {
namespace {

/// The level of a side's components at a cut.
int level_at(int cut, Side side) { return side == Side::foreground ? cut + 1 : 255 - cut; }

/// The index of the first threshold whose cut is at least `cut`, or the number of thresholds.
int first_threshold(int cut, int peak, const Rule& rule, int count) {
  if (cut > peak) return count;
  if (cut == 0) return 0;
  int index = std::min(static_cast<int>(cut / (peak * rule.interval)), count);  // Rounding can leave this one short.
  while (index < count && cut_at(rule.threshold(index), peak) < cut) ++index;
  return index;
}

}  // namespace

double iou(const Box& a, const Box& b) {
  const auto area = [](const Box& box) {
    return std::max(box.x1 - box.x0 + 1.0, 0.0) * std::max(box.y1 - box.y0 + 1.0, 0.0);
  };
  const double shared = area({std::max(a.x0, b.x0), std::max(a.y0, b.y0), std::min(a.x1, b.x1), std::min(a.y1, b.y1)});
  return shared > 0 ? shared / (area(a) + area(b) - shared) : 0;
}

struct BoxFinder::Buffers {
  Relief relief;
  Components foreground;
  Components holes;
  std::vector<Extent> largest;
  bool all_contours = true;

  /// Calls `visit(side, lowest level, extents)` for the candidates.
  void each_stretch(const auto& visit) const {
    if (!all_contours) return visit(Side::foreground, 1, std::span(largest).first(relief.peak));
    for (const auto& stretch : foreground.stretches())
      visit(Side::foreground, stretch.lowest_level, foreground.extents(stretch));
    for (const auto& stretch : holes.stretches()) visit(Side::background, stretch.lowest_level, holes.extents(stretch));
  }
};

BoxFinder::BoxFinder() : buffers_(std::make_unique<Buffers>()) {}
BoxFinder::~BoxFinder() = default;

void BoxFinder::read(std::span<const double> map, bool all_contours) {
  auto& [relief, foreground, holes, largest, has_all_contours] = *buffers_;
  if (map.size() != map_pixels || !vector_loops::build_relief(map.data(), relief)) {
    throw Error("a score map must be {0}x{0} values in [0, 1]", map_side);
  }
  has_all_contours = all_contours;
  foreground.find(relief, Side::foreground);
  if (all_contours) {
    holes.find(relief, Side::background);
  } else {
    largest = largest_contours(relief, foreground);
    largest.resize(largest.size() + vector_loops::overrun);
  }
}

int BoxFinder::peak() const { return buffers_->relief.peak; }

void BoxFinder::find_contours(int cut, std::vector<ContourBox>& found) const {
  found.clear();
  buffers_->each_stretch([&](Side side, int lowest_level, std::span<const Extent> extents) {
    const int index = level_at(cut, side) - lowest_level;
    if (index < 0 || index >= std::ssize(extents)) return;
    found.push_back({contour_box(extents[index], side), side == Side::background});
  });
}

std::vector<Box> BoxFinder::boxes(int cut) const {
  if (cut >= peak()) return {Box{}};
  std::vector<ContourBox> found;
  find_contours(cut, found);
  std::vector<Box> candidates(found.size());
  std::ranges::transform(found, candidates.begin(), &ContourBox::box);
  return candidates;
}

std::vector<double> BoxFinder::best_ious(std::span<const Box> truth) const {
  std::array<double, 256 + vector_loops::overrun> of_foreground{};
  auto of_holes = of_foreground;
  std::vector<double> best(peak() + 1);
  for (const auto& box : truth) {
    buffers_->each_stretch([&](Side side, int lowest_level, std::span<const Extent> extents) {
      vector_loops::raise_ious(extents, side, box,
                               &(side == Side::foreground ? of_foreground : of_holes)[lowest_level]);
    });
    best.back() = std::max(best.back(), iou(Box{}, box));
  }
  for (int cut = 0; cut < peak(); ++cut) {
    best[cut] = std::max(of_foreground[level_at(cut, Side::foreground)], of_holes[level_at(cut, Side::background)]);
  }
  return best;
}

Evidence BoxFinder::evidence(std::span<const Box> truth) const {
  const auto best = best_ious(truth);
  Evidence percents(best.size());
  std::ranges::transform(best, percents.begin(), [](double value) {
    // The benchmark asks whether value >= percent / 100, which the rounded product alone does not always tell.
    const int above = static_cast<int>(value * 100) + 1;
    return above - (value < above / 100.0 ? 1 : 0) - (value < (above - 1) / 100.0 ? 1 : 0);
  });
  return percents;
}

Silhouette BoxFinder::silhouette() const {
  Silhouette found;
  for (int y = 0; y < map_side; ++y) {
    const auto* levels = buffers_->relief.line((2 * y) + 1);
    std::uint8_t highest = 0;
    for (int x = 0; x < map_side; ++x) {
      const auto level = levels[x];
      highest = level > highest ? level : highest;
      found.columns[x] = level > found.columns[x] ? level : found.columns[x];
    }
    found.rows[y] = highest;
  }
  return found;
}

std::vector<Box> predicted_boxes(const ScoreMap& map, double threshold, bool all_contours) {
  BoxFinder finder;
  finder.read(map, all_contours);
  return finder.boxes(cut_at(threshold, finder.peak()));
}

void append_correct_runs(const Evidence& evidence, const Rule& rule, int iou, std::vector<ThresholdRun>& runs) {
  const int peak = static_cast<int>(evidence.size()) - 1;
  const int count = rule.threshold_count();
  for (int cut = 0; cut <= peak; ++cut) {
    if (evidence[cut] < iou) continue;
    const int begin = first_threshold(cut, peak, rule, count);
    while (cut <= peak && evidence[cut] >= iou) ++cut;
    runs.push_back({begin, first_threshold(cut, peak, rule, count)});
  }
}

}  // namespace wsol
