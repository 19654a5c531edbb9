#include "plain_boxes.hpp"

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>
#include <tuple>

namespace wsol::test {
namespace {

using Contours = std::vector<std::vector<cv::Point>>;

cv::Mat quantise(std::span<const double> map, GridSize size = {map_side, map_side}) {
  cv::Mat levels(size.height, size.width, CV_8U);
  std::ranges::transform(map, levels.data, [](double score) { return static_cast<std::uint8_t>(score * 255); });
  return levels;
}

int peak_of(const cv::Mat& levels) { return *std::max_element(levels.datastart, levels.dataend); }

Contours contours_at(const cv::Mat& levels, int cut) {
  Contours contours;
  cv::findContours(levels > cut, contours, cv::RETR_TREE, cv::CHAIN_APPROX_SIMPLE);
  return contours;
}

std::vector<Box> boxes_of(const Contours& contours, bool all_contours, GridSize size = {map_side, map_side}) {
  if (contours.empty()) return {Box{}};
  std::span chosen(contours);
  if (!all_contours) {
    chosen = {&*std::ranges::max_element(contours, {}, [](const auto& points) { return cv::contourArea(points); }), 1};
  }
  std::vector<Box> boxes;
  for (const auto& contour : chosen) {
    const auto bounds = cv::boundingRect(contour);
    boxes.push_back(
        {bounds.x, bounds.y, std::min(bounds.br().x, size.width - 1), std::min(bounds.br().y, size.height - 1)});
  }
  return boxes;
}

double best_iou(const std::vector<Box>& candidates, std::span<const Box> truth) {
  const auto pixels = [](const Box& box) { return cv::Rect(box.x0, box.y0, box.x1 - box.x0 + 1, box.y1 - box.y0 + 1); };
  double best = 0;
  for (const auto& candidate : candidates) {
    for (const auto& box : truth) {
      const double shared = (pixels(candidate) & pixels(box)).area();
      best = std::max(best, shared / (pixels(candidate).area() + pixels(box).area() - shared));
    }
  }
  return best;
}

std::vector<Box> sorted(std::vector<Box> boxes) {
  std::ranges::sort(boxes, {}, [](const Box& box) { return std::tuple(box.x0, box.y0, box.x1, box.y1); });
  return boxes;
}

}  // namespace

std::vector<Box> plain_boxes(std::span<const double> map, GridSize size, int cut, bool all_contours) {
  return boxes_of(contours_at(quantise(map, size), cut), all_contours, size);
}

std::vector<double> plain_best_ious(const ScoreMap& map, std::span<const Box> truth, const Rule& rule) {
  const auto levels = quantise(map);
  const int peak = peak_of(levels);
  std::vector<double> best(rule.threshold_count());
  for (int index = 0; index < std::ssize(best); ++index) {
    const auto contours = contours_at(levels, static_cast<int>(index * rule.interval * peak));
    best[index] = best_iou(boxes_of(contours, rule.all_contours), truth);
  }
  return best;
}

std::string difference_from_plain(BoxFinder& finder, const ScoreMap& map, std::span<const Box> truth) {
  const auto levels = quantise(map);
  std::array<bool, 256> is_present{};
  std::for_each(levels.datastart, levels.dataend, [&](std::uint8_t level) { is_present[level] = true; });
  std::vector<Contours> contours(peak_of(levels) + 1);  // Only of the cuts at which the foreground changes.
  for (int cut = 0; cut < std::ssize(contours); ++cut) {
    if (cut == 0 || is_present[cut]) contours[cut] = contours_at(levels, cut);
  }
  for (const bool all_contours : {true, false}) {
    finder.read(map, all_contours);
    if (finder.peak() != peak_of(levels)) return "the peak";
    const auto best = finder.best_ious(truth);
    std::vector<Box> expected;
    for (int cut = 0; cut <= finder.peak(); ++cut) {
      if (cut == 0 || is_present[cut]) expected = sorted(boxes_of(contours[cut], all_contours));
      const auto where = (all_contours ? " of all contours at cut " : " of the largest at cut ") + std::to_string(cut);
      if (sorted(finder.boxes(cut)) != expected) return "the boxes" + where;
      if (best[cut] != best_iou(expected, truth)) return "the IoU" + where;
    }
  }
  return "";
}

}  // namespace wsol::test
