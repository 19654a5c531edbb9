#pragma once

#include <memory>
#include <span>
#include <vector>

#include "wsol/metrics/resize.hpp"
#include "wsol/metrics/types.hpp"

namespace wsol {

/// The boxes of a map of any size, exactly as the reference's compute_bboxes_from_scoremaps lists them. For callers
/// that want the boxes themselves; BoxFinder is enough for scores. It keeps its buffers, so a thread should keep one.
class ContourFinder {
 public:
  ContourFinder();
  ~ContourFinder();

  /// `map` must last until the next call. Throws if a score is outside [0, 1].
  void read(std::span<const double> map, GridSize size, bool all_contours);

  int peak() const;
  /// The boxes of what lies above any cut, in the order of cv::findContours. An empty foreground has the box
  /// (0, 0, 0, 0). They last until the next call.
  std::span<const Box> boxes(int cut);

 private:
  struct Buffers;
  std::unique_ptr<Buffers> buffers_;
};

}  // namespace wsol
