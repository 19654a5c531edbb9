#include "wsol/eval/evaluate.hpp"

#include <algorithm>
#include <cstring>

#include "map_saver.hpp"
#include "scoring_pass.hpp"
#include "summary.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/core/version.hpp"
#include "wsol/dist/job.hpp"
#include "wsol/eval/compare.hpp"

namespace wsol {
namespace {

constexpr int most_ranked = 5;

std::vector<ImageRange> batches_of_rank(std::int64_t images, std::int64_t batch_size, const Communicator& group) {
  std::vector<ImageRange> batches;
  for (auto first = group.rank() * batch_size; first < images; first += group.size() * batch_size) {
    batches.push_back({first, std::min(batch_size, images - first)});
  }
  return batches;
}

/// Gives every rank the outcomes that the others scored, a slab at a time so that messages stay small.
void share_outcomes(std::vector<ImageOutcome>& outcomes, const Communicator& group) {
  struct Header {
    std::size_t image;
    std::size_t evidence_bytes;
    int predicted_label;
    int label_rank;
  };
  constexpr std::size_t slab = 2048;
  for (std::size_t first = 0; group.size() > 1 && first < outcomes.size(); first += slab) {
    std::string own;
    for (auto image = first; image < std::min(first + slab, outcomes.size()); ++image) {
      const auto& outcome = outcomes[image];
      if (outcome.evidence.empty()) continue;
      const Header header{image, std::span(outcome.evidence).size_bytes(), outcome.predicted_label, outcome.label_rank};
      own.append(reinterpret_cast<const char*>(&header), sizeof header);
      own.append(reinterpret_cast<const char*>(outcome.evidence.data()), header.evidence_bytes);
    }
    for (const auto& bytes : group.all_gather(own)) {
      Header header{};
      for (std::size_t at = 0; at < bytes.size(); at += sizeof header + header.evidence_bytes) {
        std::memcpy(&header, &bytes[at], sizeof header);
        auto& outcome = outcomes[header.image];
        outcome.predicted_label = header.predicted_label;
        outcome.label_rank = header.label_rank;
        outcome.evidence.resize(header.evidence_bytes / sizeof(Evidence::value_type));
        std::memcpy(outcome.evidence.data(), &bytes[at + sizeof header], header.evidence_bytes);
      }
    }
  }
}

std::vector<std::string> notes_of(const MapSource& source, std::int64_t images, const Communicator& group) {
  Settings own;
  for (const auto& [remark, count] : source.remarks()) own[remark] = std::to_string(count);
  std::map<std::string, std::int64_t> totals;
  for (const auto& text : group.all_gather(format_settings(own))) {
    for (const auto& [remark, count] : parse_settings(text, "remarks")) totals[remark] += std::stoll(count);
  }
  std::vector<std::string> notes;
  for (const auto& [remark, count] : totals) {
    if (count > 0) notes.push_back(fmt::format("{} of {} maps {}", count, images, remark));
  }
  return notes;
}

/// Fills the outcomes of this rank's images. Returns how many labels were predicted for the image with the fewest.
int score_own_images(const Split& split, MapSource& source, const EvalOptions& options, int threads,
                     const MapSaver& saver, const Communicator& group, Result& result) {
  struct Worker {
    ScoreMap map = ScoreMap(map_pixels);
    BoxFinder finder;
    int fewest_ranked = most_ranked;
  };
  std::vector<Worker> workers(threads);
  Progress progress(fmt::format("Evaluating {}", split.name()), split.size());
  const auto score = [&](std::int64_t image, const MapBatch& batch, std::int64_t position, int worker) {
    auto& [map, finder, fewest_ranked] = workers[worker];
    auto& outcome = result.outcomes[image];
    batch.read_map(position, map);
    if (result.rule.has_masks) {
      outcome.evidence = mask_evidence(map, split.mask(image), result.rule);
    } else {
      finder.read(map, result.rule.all_contours);
      outcome.evidence = finder.evidence(split.boxes(image));
    }
    saver.save(image, map);

    const auto ranked = batch.ranked_labels.empty() ? std::span<const int>() : batch.ranked_labels[position];
    fewest_ranked = std::min(fewest_ranked, static_cast<int>(ranked.size()));
    if (!ranked.empty()) outcome.predicted_label = ranked.front();
    const auto place = std::ranges::find(ranked, outcome.label) - ranked.begin();
    if (place < std::ssize(ranked) && place < most_ranked) outcome.label_rank = static_cast<int>(place) + 1;
    progress.advance(group.size());  // The other ranks keep about the same pace.
  };
  visit_images(split, source, batches_of_rank(split.size(), options.batch_size, group), threads, score);
  return std::ranges::min_element(workers, {}, &Worker::fewest_ranked)->fewest_ranked;
}

}  // namespace

Result evaluate(const Split& split, MapSource& source, const EvalOptions& options, const Communicator& group) {
  options.check();
  if (split.size() == 0) throw InputError("{} {} has no images", split.dataset(), split.name());
  if (split.truth_kind() == TruthKind::none) {
    throw InputError("{} {} has no boxes or masks to score against", split.dataset(), split.name());
  }
  const auto rule = options.rule(split.truth_kind());
  check_given_thresholds(options, rule);
  source.check(split, group);

  Result result{.dataset = split.dataset(),
                .split = split.name(),
                .images = split.size(),
                .is_official = split.is_official(),
                .fingerprint = split.fingerprint(),
                .metric = rule.name(),
                .rule = rule,
                .source = source.description(),
                .versions = versions()};
  result.outcomes.reserve(split.size());
  for (std::int64_t image = 0; image < split.size(); ++image) {
    result.outcomes.push_back({.id = std::string(split.id(image)), .label = split.label(image)});
  }

  const int threads = options.threads > 0 ? options.threads : cores_of_rank();
  MapSaver saver(options.scoremap_path(), split, group);
  int ranked = 0;
  group.together([&] { ranked = score_own_images(split, source, options, threads, saver, group, result); });
  saver.finish();

  Tally tally(rule);
  for (const auto& outcome : result.outcomes) {
    if (!outcome.evidence.empty()) tally.add(outcome.evidence);
  }
  group.all_reduce(tally.counters());
  share_outcomes(result.outcomes, group);
  result.notes = notes_of(source, split.size(), group);
  const bool lacks_top_five = group.any(ranked < std::min(most_ranked, split.class_count()));
  const bool lacks_top_one = group.any(ranked == 0);
  if (lacks_top_five && !lacks_top_one && !rule.has_masks) {
    result.notes.emplace_back("Top-5 Loc needs five predicted labels for every image");
  }
  summarise(tally, lacks_top_one ? 0 : (lacks_top_five ? 1 : most_ranked), options, result);
  if (options.bootstrap_resamples > 0) {
    result.interval = bootstrap_interval(result, {options.bootstrap_resamples, options.seed, threads}, group);
  }
  return result;
}

}  // namespace wsol
