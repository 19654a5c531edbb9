#pragma once

#include <memory>
#include <span>
#include <vector>

#include "wsol/metrics/errors.hpp"
#include "wsol/metrics/rule.hpp"
#include "wsol/metrics/types.hpp"

namespace wsol {

/// A map is quantised to trunc(score * 255), with `peak` the highest value. At a threshold, the foreground is what
/// lies above this cut.
inline int cut_at(double threshold, int peak) { return static_cast<int>(threshold * peak); }

/// With inclusive corners.
double iou(const Box& a, const Box& b);

struct ContourBox {
  Box box;
  bool is_hole = false;
};

/// The boxes that cv::findContours would lead to at every cut of a map, found in one pass. It keeps its buffers from
/// map to map, so a thread should keep one.
class BoxFinder {
 public:
  BoxFinder();
  ~BoxFinder();

  /// Without `all_contours`, each cut has only the box of its largest contour. Throws if a score is outside [0, 1].
  void read(std::span<const double> map, bool all_contours);

  int peak() const;
  /// The candidates at a cut, in no particular order. An empty foreground has the box (0, 0, 0, 0).
  std::vector<Box> boxes(int cut) const;
  /// Replaces `found` with the same, for a cut below peak().
  void find_contours(int cut, std::vector<ContourBox>& found) const;
  /// For each cut from 0 to peak(), the best IoU of any candidate with any true box.
  std::vector<double> best_ious(std::span<const Box> truth) const;
  Evidence evidence(std::span<const Box> truth) const;
  Silhouette silhouette() const;

 private:
  struct Buffers;
  std::unique_ptr<Buffers> buffers_;
};

/// The candidates of one map at one threshold.
std::vector<Box> predicted_boxes(const ScoreMap& map, double threshold, bool all_contours);

/// The best candidate's IoU at a threshold in [0, 1], in percent and rounded down.
inline int iou_at(const Evidence& evidence, double threshold) {
  return evidence[cut_at(threshold, static_cast<int>(evidence.size()) - 1)];
}

/// The thresholds with indices `begin` .. `end - 1`.
struct ThresholdRun {
  int begin = 0;
  int end = 0;
};

/// Appends the runs of thresholds at which the image is correct at an IoU, given in percent.
void append_correct_runs(const Evidence& evidence, const Rule& rule, int iou, std::vector<ThresholdRun>& runs);

}  // namespace wsol
