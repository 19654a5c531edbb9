#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "wsol/metrics/boxes.hpp"
#include "wsol/metrics/masks.hpp"
#include "wsol/metrics/rule.hpp"

namespace wsol {

/// The int64 counters of a set of images, and the headline score that they give.
class Tally {
 public:
  explicit Tally(Rule rule);

  void add(const Evidence& evidence);
  /// The tally of two sets of images is the sum of their counters, so ranks can all-reduce these.
  std::span<std::int64_t> counters() { return counters_; }

  std::int64_t images() const { return counters_.back(); }
  /// The correct images at each threshold, for IoU 50 or one of the rule's. Needs boxes.
  std::vector<std::int64_t> correct(int iou) const;
  /// Histograms, lowest bin first. Need masks.
  std::span<const std::int64_t> foreground() const;
  std::span<const std::int64_t> background() const;
  PixelCurve pixel_curve() const { return {foreground(), background()}; }

  /// In percent. None without images, or for masks without a foreground pixel.
  std::optional<double> localization() const;

  /// A counter that an image changes. For boxes, a few of these say all that `add` does.
  struct Step {
    std::int32_t up;
    std::int32_t down;
  };
  /// Appends the steps of an image: adding it raises each `up` by one, lowers each `down`, and raises the last counter.
  void append_steps(const Evidence& evidence, std::span<const int> ious, std::vector<Step>& steps) const;

 private:
  int first_counter(int iou) const;

  Rule rule_;
  std::vector<int> ious_;
  /// Masks: the two histograms. Boxes: for each of `ious_`, how the count changes from one threshold to the next.
  /// Then the number of images.
  std::vector<std::int64_t> counters_;
};

}  // namespace wsol
