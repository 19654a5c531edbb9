#include "wsol/metrics/bootstrap.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "vector_loops.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/core/random.hpp"
#include "wsol/metrics/tally.hpp"

namespace wsol {
namespace {

constexpr double no_score = std::numeric_limits<double>::quiet_NaN();

/// How often each sample is drawn for the score at this index.
using DrawWeights = std::function<std::vector<std::uint32_t>(std::int64_t index)>;

void score_box_resamples(const Rule& rule, std::span<const Evidence* const> images, const DrawWeights& draw,
                         int threads, std::span<double> scores) {
  const Tally empty(rule);
  std::vector<Tally::Step> steps;
  std::vector<std::uint32_t> image_of_step;
  for (std::size_t image = 0; image < images.size(); ++image) {
    empty.append_steps(*images[image], rule.headline_ious(), steps);
    image_of_step.resize(steps.size(), image);
  }
  parallel_for(std::ssize(scores), threads, [&](std::int64_t index, int /*worker*/) {
    const auto weights = draw(index);
    auto tally = empty;
    const auto counters = tally.counters();
    for (std::size_t i = 0; i < steps.size(); ++i) {
      counters[steps[i].up] += weights[image_of_step[i]];
      counters[steps[i].down] -= weights[image_of_step[i]];
    }
    counters.back() = std::reduce(weights.begin(), weights.end());
    scores[index] = tally.localization().value_or(no_score);
  });
}

/// One resample's histograms, summed in 32 bits for as long as they cannot overflow.
class MaskResample {
 public:
  MaskResample(const Rule& rule, std::vector<std::uint32_t> weights)
      : weights_(std::move(weights)), tally_(rule), sums_(2 * bin_count(rule)) {}

  void add(std::size_t image, const Evidence& evidence) {
    const auto weight = weights_[image];
    if (weight == 0) return;
    if (images_in_sums_ + weight > std::numeric_limits<std::uint32_t>::max() / map_pixels) flush();
    vector_loops::add_weighted(evidence, weight, sums_.data());
    images_in_sums_ += weight;
  }

  double score() {
    flush();
    return tally_.localization().value_or(no_score);
  }

 private:
  void flush() {
    for (std::size_t i = 0; i < sums_.size(); ++i) tally_.counters()[i] += std::exchange(sums_[i], 0);
    images_in_sums_ = 0;
  }

  std::vector<std::uint32_t> weights_;
  Tally tally_;
  std::vector<std::uint32_t> sums_;
  std::uint32_t images_in_sums_ = 0;
};

void score_mask_resamples(const Rule& rule, std::span<const Evidence* const> images, const DrawWeights& draw,
                          int threads, std::span<double> scores) {
  constexpr std::int64_t block = 8;  // Resamples that share one reading of the histograms from memory.
  parallel_for((std::ssize(scores) + block - 1) / block, threads, [&](std::int64_t block_index, int /*worker*/) {
    auto index = block_index * block;
    std::vector<MaskResample> resamples;
    for (auto i = index; i < std::min(index + block, std::ssize(scores)); ++i) {
      resamples.emplace_back(rule, draw(i));
    }
    for (std::size_t image = 0; image < images.size(); ++image) {
      for (auto& resample : resamples) resample.add(image, *images[image]);
    }
    for (auto& resample : resamples) scores[index++] = resample.score();
  });
}

}  // namespace

std::vector<std::uint32_t> resample_weights(std::int64_t images, std::uint64_t seed, std::int64_t resample) {
  RandomStream random(seed, "bootstrap", {resample});
  std::vector<std::uint32_t> weights(images);
  for (std::int64_t draw = 0; draw < images; ++draw) ++weights[random.below(images)];
  return weights;
}

void score_resamples(const Rule& rule, std::span<const Evidence* const> samples, std::uint64_t seed, std::int64_t first,
                     int threads, std::span<double> scores, std::span<const std::uint32_t> image_of) {
  const std::int64_t images = image_of.empty() ? samples.size() : image_of.back() + 1;
  const auto draw = [&](std::int64_t index) {
    auto of_images = resample_weights(images, seed, first + index);
    if (images == std::ssize(samples)) return of_images;
    std::vector<std::uint32_t> of_samples(samples.size());
    std::ranges::transform(image_of, of_samples.begin(), [&](auto image) { return of_images[image]; });
    return of_samples;
  };
  (rule.has_masks ? score_mask_resamples : score_box_resamples)(rule, samples, draw, threads, scores);
}

}  // namespace wsol
