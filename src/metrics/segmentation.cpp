#include "segmentation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "wsol/core/error.hpp"

namespace wsol {
namespace {

/// A score's bin is the number of thresholds below it.
constexpr int seed_bins = seed_thresholds + 1;

/// SeedEvidence is a row of these words for each truth and winner that meet. Both are values of a ClassMask.
namespace cell {
enum { truth, winner, pixels, histogram, length = histogram + seed_bins };
}

enum Ground { on_background, on_own_class, on_other_class, grounds };

using SeedEdges = std::array<double, seed_bins>;

SeedEdges seed_edges(int significant_bits) {
  SeedEdges edges;
  edges.fill(std::numeric_limits<double>::infinity());
  for (int index = 0; index < seed_thresholds; ++index) {
    int exponent = 0;
    const double fraction = std::frexp(1.0 * index / seed_thresholds, &exponent);
    edges[index] = std::ldexp(std::nearbyint(std::ldexp(fraction, significant_bits)), exponent - significant_bits);
  }
  return edges;
}

/// Neighbours often share a bin, and would wait for each other's increments, so each bin has several counters.
constexpr int counters_of_bin = 4;

/// Raises, for each of these pixels, its score's bin in its winner's histogram.
void count_winners(std::span<const Competitor> classes, std::size_t first, std::size_t end, const SeedEdges& edges,
                   std::uint32_t* histograms) {
  for (auto pixel = first; pixel < end; ++pixel) {
    double best = classes[0].scores[pixel];
    std::size_t winner = 0;
    for (std::size_t rival = 1; rival < classes.size(); ++rival) {
      const double score = classes[rival].scores[pixel];
      winner = score > best ? rival : winner;
      best = std::max(best, score);
    }
    const auto nearest =
        (static_cast<std::uint32_t>(best * (2 * seed_thresholds)) + 1) / 2;  // The only edge that is in doubt.
    const auto bin = (winner * seed_bins) + nearest + int{edges[nearest] < best};
    ++histograms[(bin * counters_of_bin) + (pixel % counters_of_bin)];
  }
}

}  // namespace

SeedEvidence seed_evidence(std::span<const Competitor> classes, const ClassMask& truth, int significant_bits) {
  const auto edges = seed_edges(significant_bits);
  std::map<int, std::vector<std::uint32_t>> by_truth;
  std::int64_t end = 0;
  for (const auto run : truth.runs) {
    end += ClassMask::length_of(run);
    if (ClassMask::value_of(run) == mask_ignored) continue;
    auto& histograms =
        by_truth.try_emplace(ClassMask::value_of(run), classes.size() * seed_bins * counters_of_bin).first->second;
    count_winners(classes, end - ClassMask::length_of(run), end, edges, histograms.data());
  }
  SeedEvidence evidence;
  for (const auto& [value, histograms] : by_truth) {
    for (std::size_t winner = 0; winner < classes.size(); ++winner) {
      std::array<std::uint32_t, seed_bins> histogram{};
      for (int counter = 0; counter < seed_bins * counters_of_bin; ++counter) {
        histogram[counter / counters_of_bin] += histograms[(winner * seed_bins * counters_of_bin) + counter];
      }
      const std::uint32_t pixels = std::reduce(histogram.begin(), histogram.end());
      if (pixels == 0) continue;
      evidence.push_back(value);
      evidence.push_back(classes[winner].label + 1);
      evidence.push_back(pixels);
      evidence.insert(evidence.end(), histogram.begin(), histogram.end());
    }
  }
  return evidence;
}

bool fits_classes(const SeedEvidence& evidence, int class_count) {
  if (evidence.size() % cell::length != 0) return false;
  const int highest = std::min(class_count, ClassMask::most_classes);
  for (std::size_t row = 0; row < evidence.size(); row += cell::length) {
    if (std::cmp_greater(std::max(evidence[row + cell::truth], evidence[row + cell::winner]), highest)) return false;
  }
  return true;
}

int seed_threshold_index(double threshold) {
  const auto index = static_cast<int>(std::lround(threshold * seed_thresholds));
  if (index >= 0 && index < seed_thresholds && std::abs((threshold * seed_thresholds) - index) < 1e-7) return index;
  throw InputError("seed mIoU cannot be scored at threshold {}; it must be one of 0, 0.01, ..., 0.99", threshold);
}

SeedTally::SeedTally(int class_count)
    : true_pixels_(std::min(class_count, ClassMask::most_classes) + 1),
      histograms_(true_pixels_.size() * grounds * seed_bins) {}

void SeedTally::add(const SeedEvidence& evidence, std::uint32_t weight) {
  for (std::size_t start = 0; start < evidence.size() && weight > 0; start += cell::length) {
    const auto* row = &evidence[start];
    const auto truth = row[cell::truth];
    const auto ground = truth == mask_background     ? on_background
                        : truth == row[cell::winner] ? on_own_class
                                                     : on_other_class;
    true_pixels_[truth] += std::int64_t{weight} * row[cell::pixels];
    auto* sums = &histograms_[((row[cell::winner] * grounds) + ground) * seed_bins];
    // What is in bin 0 is above no threshold. Without it, the loop has a length that is vectorised.
    for (int bin = 1; bin < seed_bins; ++bin) sums[bin] += std::uint64_t{weight} * row[cell::histogram + bin];
  }
}

SeedCounts SeedTally::counts() const {
  const auto values = true_pixels_.size();
  const std::vector zeros(values, std::vector<std::int64_t>(seed_thresholds));
  SeedCounts counts{true_pixels_, zeros, zeros};
  std::ranges::fill(counts.predicted[0], std::reduce(true_pixels_.begin(), true_pixels_.end()));
  std::ranges::fill(counts.both[0], true_pixels_[0]);
  for (std::size_t value = 1; value < values; ++value) {
    std::array<std::int64_t, grounds> above{};
    for (int threshold = seed_thresholds - 1; threshold >= 0; --threshold) {
      for (int ground = 0; ground < grounds; ++ground) {
        above[ground] += histograms_[(((value * grounds) + ground) * seed_bins) + threshold + 1];
      }
      const auto won = above[on_background] + above[on_own_class] + above[on_other_class];
      counts.predicted[value][threshold] = won;
      counts.both[value][threshold] = above[on_own_class];
      counts.predicted[0][threshold] -= won;
      counts.both[0][threshold] -= above[on_background];
    }
  }
  return counts;
}

std::optional<double> SeedCounts::iou(std::size_t value, int threshold) const {
  const auto shared = both[value][threshold];
  const auto either = truth[value] + predicted[value][threshold] - shared;
  if (either <= 0) return std::nullopt;
  return 100 * static_cast<double>(shared) / static_cast<double>(either);
}

std::vector<double> mean_ious(const SeedCounts& counts, Extra rule) {
  std::vector<double> means(seed_thresholds);
  for (int threshold = 0; threshold < seed_thresholds; ++threshold) {
    int counted = 0;
    for (std::size_t value = 0; value < counts.truth.size(); ++value) {
      const auto iou = counts.iou(value, threshold);
      means[threshold] += iou.value_or(0);
      counted += int{rule == Extra::seed_miou_mctformer ||
                     (rule == Extra::seed_miou_clip_es ? counts.truth[value] > 0 : iou.has_value())};
    }
    means[threshold] /= std::max(counted, 1);
  }
  return means;
}

}  // namespace wsol
