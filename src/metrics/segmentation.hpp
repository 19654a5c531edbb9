#pragma once

#include <span>
#include <vector>

#include "wsol/metrics/class_mask.hpp"
#include "wsol/metrics/result.hpp"

/// Seed mIoU. Which class wins a pixel does not depend on the background's threshold, so one histogram over the truth,
/// the winner and its score gives the confusion matrix at every threshold.
namespace wsol {

/// A class's map at the size of the mask, with scores in [0, 1].
struct Competitor {
  int label;
  std::span<const double> scores;
};

/// The earlier class wins a tie. Thresholds are rounded to `significant_bits`, as NumPy does beside narrow floats.
SeedEvidence seed_evidence(std::span<const Competitor> classes, const ClassMask& truth, int significant_bits);

/// Whether seed_evidence could have given this, with so many classes.
bool fits_classes(const SeedEvidence& evidence, int class_count);

/// Throws an InputError for a threshold at which seed mIoU is not known.
int seed_threshold_index(double threshold);

/// The summed evidence of a set of images.
class SeedTally {
 public:
  explicit SeedTally(int class_count);

  void add(const SeedEvidence& evidence, std::uint32_t weight);
  SeedCounts counts() const;

 private:
  std::vector<std::int64_t> true_pixels_;
  /// For each winner, a histogram of its scores on the background, one on its own class, and one on the others.
  std::vector<std::uint64_t> histograms_;
};

/// In percent, at each threshold, averaged over the classes that `rule` counts.
std::vector<double> mean_ious(const SeedCounts& counts, Extra rule);

}  // namespace wsol
