#include "wsol/metrics/seeds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "resampling.hpp"
#include "wsol/core/random.hpp"

namespace wsol {
namespace {

/// Student's t has long tails, whose quantiles a thousand draws would leave 20% off.
constexpr std::size_t least_draws = 200'000;

/// How far the difference of two means over seeds may be from that of endless seeds, as in Welch's t-test.
class SeedError {
 public:
  SeedError(const Spread& first, const Spread& second) {
    double weighted_squares = 0;
    for (const auto& side : {first, second}) {
      if (!side.deviation) continue;
      const double of_mean = std::pow(*side.deviation, 2) / side.count;
      variance_ += of_mean;
      weighted_squares += of_mean * of_mean / (side.count - 1);
    }
    if (variance_ > 0) freedom_ = variance_ * variance_ / weighted_squares;
  }

  bool is_zero() const { return variance_ == 0; }

  /// Student's t is a function of a symmetric beta variate, for fractional degrees of freedom too.
  double draw(RandomStream& random) const {
    const double beta = random.symmetric_beta(freedom_ / 2);
    return std::sqrt(variance_ * freedom_ / (beta * (1 - beta))) * (beta - 0.5);
  }

 private:
  double variance_ = 0;
  double freedom_ = 1;
};

}  // namespace

Spread spread_of(std::span<const double> values) {
  const auto count = static_cast<int>(values.size());
  Spread spread{.mean = std::accumulate(values.begin(), values.end(), 0.0) / count, .count = count};
  double squares = 0;
  for (const double value : values) squares += std::pow(value - spread.mean, 2);
  if (count > 1) spread.deviation = std::sqrt(squares / (count - 1));
  return spread;
}

Spread spread_of(const Repeats& repeats) {
  std::vector<double> scores(repeats.size());
  std::ranges::transform(repeats, scores.begin(), &Result::localization);
  return spread_of(scores);
}

std::string format_spread(const Spread& spread, int decimals) {
  const auto mean = fmt::format("{:.{}f}", spread.mean, decimals);
  return spread.deviation ? fmt::format("{} ± {:.{}f}", mean, *spread.deviation, decimals) : mean;
}

Resampled resample(const Repeats& repeats, const BootstrapOptions& options, const ShareResamples& share,
                   std::optional<Extra> extra) {
  options.check();
  std::vector<double> values(repeats.size());
  std::ranges::transform(repeats, values.begin(), [&](const Result* result) {
    return extra ? result->find_score(extra_names[static_cast<int>(*extra)].title)->value : result->localization;
  });
  Resampled resampled{spread_of(values), std::vector<double>(options.resamples)};
  for (const auto* result : repeats) {
    check_comparable(*repeats.front(), *result);
    const auto scores = resampled_scores(*result, options, share, extra);
    for (std::size_t i = 0; i < scores.size(); ++i) resampled.means[i] += scores[i] / resampled.spread.count;
  }
  return resampled;
}

Interval interval_over_images(const Resampled& resampled, const BootstrapOptions& options) {
  return central_interval(resampled.means, options);
}

SeedComparison compare_resampled(const Resampled& a, const Resampled& b, const BootstrapOptions& options) {
  auto differences = b.means;
  std::ranges::transform(differences, a.means, differences.begin(), std::minus());
  const auto over_images = central_interval(differences, options);
  const SeedError error(a.spread, b.spread);
  if (error.is_zero()) return {a.spread, b.spread, over_images, over_images};

  RandomStream random(options.seed, "spread over seeds");
  std::vector<double> draws;
  while (draws.size() < least_draws) {
    for (const double difference : differences) draws.push_back(difference + error.draw(random));
  }
  auto with_seeds = central_interval(std::move(draws), options);
  with_seeds.resamples = over_images.resamples;
  return {a.spread, b.spread, over_images, with_seeds};
}

SeedComparison compare_repeats(const Repeats& a, const Repeats& b, const BootstrapOptions& options,
                               const ShareResamples& share) {
  for (const auto* first : a) {
    for (const auto* second : b) check_comparable(*first, *second);
  }
  const auto compare = [&](std::optional<Extra> extra) {
    // Named, since all ranks must share the two in the same order.
    const auto first = resample(a, options, share, extra);
    return compare_resampled(first, resample(b, options, share, extra), options);
  };
  auto comparison = compare({});
  for (const auto& score : a.front()->scores) {
    const auto has_it = [&](const Result* result) { return result->find_score(score.name) != nullptr; };
    const auto extra = find_extra(score.name);
    if (extra && std::ranges::all_of(a, has_it) && std::ranges::all_of(b, has_it)) {
      comparison.of_extras.emplace_back(score.name, compare(extra).interval);
    }
  }
  return comparison;
}

}  // namespace wsol
