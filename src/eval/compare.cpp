#include "wsol/eval/compare.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "wsol/core/error.hpp"
#include "wsol/metrics/bootstrap.hpp"

namespace wsol {
namespace {

std::vector<double> resampled_scores(const Result& result, const BootstrapOptions& options, const Communicator& group) {
  std::vector<const Evidence*> images;
  images.reserve(result.outcomes.size());
  for (const auto& outcome : result.outcomes) images.push_back(&outcome.evidence);
  std::vector<double> scores(options.resamples);
  const auto first = std::ssize(scores) * group.rank() / group.size();
  const auto end = std::ssize(scores) * (group.rank() + 1) / group.size();
  group.together([&] {
    score_resamples(result.rule, images, options.seed, first, options.threads,
                    std::span(scores).subspan(first, end - first));
  });
  group.all_reduce(scores);  // Exact, because all but one rank add 0.
  return scores;
}

Interval central_interval(std::vector<double> values, const BootstrapOptions& options) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) throw InputError("no resample has a foreground pixel; raise --bootstrap_resamples");
  std::ranges::sort(values);
  const auto quantile = [&](double share) {
    const double place = share * static_cast<double>(values.size() - 1);
    return std::lerp(values[std::lround(std::floor(place))], values[std::lround(std::ceil(place))],
                     place - std::floor(place));
  };
  return {quantile(0.025), quantile(0.975), static_cast<int>(values.size()), options.seed};
}

std::string describe(const Rule& rule) {
  const auto ious = rule.has_masks ? "" : fmt::format(" at IoU {}", fmt::join(rule.headline_ious(), " "));
  return fmt::format("{}{}, interval {}", rule.name(), ious, rule.interval);
}

}  // namespace

Interval bootstrap_interval(const Result& result, const BootstrapOptions& options, const Communicator& group) {
  return central_interval(resampled_scores(result, options, group), options);
}

Comparison compare(const Result& a, const Result& b, const BootstrapOptions& options, const Communicator& group) {
  if (a.fingerprint != b.fingerprint) {
    throw InputError(
        "A is of {} {} ({} images) and B of {} {} ({} images), whose lists differ; a paired comparison needs "
        "the same images and truth in the same order",
        a.dataset, a.split, a.images, b.dataset, b.split, b.images);
  }
  if (describe(a.rule) != describe(b.rule)) {
    throw InputError("A is {} and B is {}; evaluate both with the same flags", describe(a.rule), describe(b.rule));
  }
  for (const auto* result : {&a, &b}) {
    if (result->outcomes.empty()) {
      throw InputError(
          "{} lacks its per-image outcomes; keep the .outcomes.h5 file beside the result, or evaluate again",
          result == &a ? "A" : "B");
    }
  }
  auto differences = resampled_scores(b, options, group);
  std::ranges::transform(differences, resampled_scores(a, options, group), differences.begin(), std::minus());
  return {b.localization - a.localization, central_interval(differences, options)};
}

}  // namespace wsol
