#include "wsol/metrics/compare.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "extra_scores.hpp"
#include "resampling.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/parallel.hpp"
#include "wsol/metrics/bootstrap.hpp"
#include "wsol/metrics/unmeasured.hpp"

namespace wsol {
namespace {

std::string describe_rule(const Rule& rule) {
  const auto ious = rule.has_masks ? "" : fmt::format(" at IoU {}", fmt::join(rule.headline_ious(), " "));
  return fmt::format("{}{}, interval {}", rule.name(), ious, rule.interval);
}

}  // namespace

std::vector<double> resampled_scores(const Result& result, const BootstrapOptions& options, const ShareResamples& share,
                                     std::optional<Extra> extra) {
  options.check();
  std::vector<const Evidence*> images;
  images.reserve(result.outcomes.size());
  for (const auto& outcome : result.outcomes) images.push_back(&outcome.evidence);
  std::vector<double> scores(options.resamples);
  const auto image_of = result.image_of_each_outcome();
  const auto of_extra = extra ? weighted_score(result, *extra) : nullptr;
  const auto score = [&](std::int64_t first, std::span<double> part) {
    if (!extra) return score_resamples(result.rule, images, options.seed, first, options.threads, part, image_of);
    parallel_for(std::ssize(part), options.threads, [&](std::int64_t index, int /*worker*/) {
      part[index] = of_extra(resample_weights(result.images, options.seed, first + index));
    });
  };
  if (share) {
    share(scores, score);
  } else {
    score(0, scores);
  }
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

void BootstrapOptions::check() const {
  if (resamples < 1 || resamples > most_resamples) {
    throw InputError("--bootstrap_resamples is {}; expected 1 to {}", resamples, most_resamples);
  }
}

bool saw_other_images(const Result& a, const Result& b) {
  return a.image_fingerprint && b.image_fingerprint && a.image_fingerprint != b.image_fingerprint;
}

Interval resample_interval(const Result& result, const BootstrapOptions& options, const ShareResamples& share,
                           std::optional<Extra> extra) {
  return central_interval(resampled_scores(result, options, share, extra), options);
}

void add_intervals(Result& result, const BootstrapOptions& options, const ShareResamples& share) {
  result.interval = resample_interval(result, options, share);
  for (auto& score : result.scores) {
    if (const auto extra = find_extra(score.name)) score.interval = resample_interval(result, options, share, extra);
  }
}

void check_comparable(const Result& a, const Result& b) {
  for (const auto* result : {&a, &b}) require_localization(*result, "a result to compare");
  if (a.fingerprint != b.fingerprint) {
    throw InputError(
        "A is of {} {} ({} images) and B of {} {} ({} images), whose lists differ; a paired comparison needs "
        "the same images and truth in the same order",
        a.dataset, a.split, a.images, b.dataset, b.split, b.images);
  }
  if (saw_other_images(a, b)) {
    throw InputError("A and B have the same lists, but the images of {} {} changed between them; evaluate both again",
                     a.dataset, a.split);
  }
  if (describe_rule(a.rule) != describe_rule(b.rule)) {
    throw InputError("A is {} and B is {}; evaluate both with the same flags", describe_rule(a.rule),
                     describe_rule(b.rule));
  }
  for (const auto* result : {&a, &b}) {
    if (result->outcomes.empty()) {
      throw InputError(
          "{} lacks its per-image outcomes; keep the .outcomes.h5 file (from Python, .outcomes.bin) beside the result, "
          "or evaluate again",
          result == &a ? "A" : "B");
    }
  }
  if (a.outcomes.size() != b.outcomes.size()) throw InputError("A and B have outcomes of different images");
}

}  // namespace wsol
