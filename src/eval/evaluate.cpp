#include "wsol/eval/evaluate.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_set>

#include "classification.hpp"
#include "image_truth.hpp"
#include "origin_notes.hpp"
#include "scoring_pass.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/log.hpp"
#include "wsol/core/progress.hpp"
#include "wsol/core/version.hpp"
#include "wsol/dist/job.hpp"
#include "wsol/eval/compare.hpp"
#include "wsol/eval/seen_images.hpp"
#include "wsol/metrics/evaluator.hpp"

namespace wsol {
namespace {

std::vector<ImageRange> batches_of_rank(std::int64_t images, std::int64_t batch_size, const Communicator& group) {
  std::vector<ImageRange> batches;
  for (auto first = group.rank() * batch_size; first < images; first += group.size() * batch_size) {
    batches.push_back({first, std::min(batch_size, images - first)});
  }
  return batches;
}

/// Every rank's images, on every rank. One rank's at a time, so that messages stay small.
Evaluator merge_ranks(Evaluator own, const Communicator& group) {
  if (group.size() == 1) return own;
  const auto own_bytes = own.serialize();
  for (int rank = 0; rank < group.size(); ++rank) {
    const bool is_own = rank == group.rank();
    const auto bytes = group.broadcast(is_own ? own_bytes : "", rank);
    if (!is_own) own.merge(Evaluator::deserialize(bytes));
  }
  return own;
}

std::vector<std::string> notes_of(const MapSource& source, std::int64_t images, const Communicator& group) {
  Settings own;
  for (const auto& [remark, count] : source.remarks()) own[remark] = std::to_string(count);
  std::map<std::string, std::int64_t> totals;
  for (const auto& text : group.all_gather(format_settings(own))) {
    for (const auto& [remark, count] : parse_settings(text, "remarks")) totals[remark] += std::stoll(count);
  }
  return notes_on_maps(totals, images);
}

/// Where each image's maps start among those of Split::by_class, and then their number.
std::vector<std::int64_t> first_maps(const Split& split) {
  std::vector<std::int64_t> firsts(split.size() + 1);
  for (std::int64_t image = 0; image < split.size(); ++image)
    firsts[image + 1] = firsts[image] + std::ssize(split.labels(image));
  return firsts;
}

/// With `stored`, the source's maps are taken as they are stored, and the evaluators apply those options.
void score_own_images(const Split& split, MapSource& source, const std::optional<MapOptions>& stored,
                      const EvalOptions& options, int threads, const MapWriter& writer, const Communicator& group,
                      std::span<Evaluator> evaluators) {
  std::vector<ClassMaps> maps_of_worker(threads);
  Progress progress(fmt::format("Evaluating {}", split.name()), split.size());
  const auto firsts = first_maps(split);
  const bool saves = !options.scoremap_path().empty();
  const auto score = [&](std::int64_t image, const MapBatch& batch, std::int64_t place, int worker) {
    auto& maps = maps_of_worker[worker];
    const auto labels = split.labels(image);
    if (stored) {
      batch.read_stored(place, maps);
    } else {
      maps.resize(labels.size());
      for (std::size_t turn = 0; turn < maps.size(); ++turn) {
        auto& map = maps[turn];
        map.label = labels[turn];
        map.height = map.width = map_side;
        map.values.resize(map_pixels);
        batch.read_map(firsts[image] - firsts[image - place] + turn, map.values);
      }
    }
    score_image(split, image, maps, batch, place, evaluators);
    for (std::size_t turn = 0; saves && turn < labels.size(); ++turn) {
      const auto& map = *std::ranges::find(maps, labels[turn], &ClassMap::label);
      ScoreMap buffer;
      const auto scores =
          prepare_map(map.values, map.height, map.width, stored.value_or(MapOptions()), "a map", buffer);
      writer.save(firsts[image] + turn, {scores.begin(), scores.end()});
    }
    progress.advance(group.size());  // The other ranks keep about the same pace.
  };
  visit_images(split, source, batches_of_rank(split.size(), options.batch_size, group), threads, score);
}

Subject subject_of(const Split& split, const MapSource& source) {
  Subject subject{.dataset = split.dataset(),
                  .split = split.name(),
                  .class_count = split.class_count(),
                  .is_official = split.is_official(),
                  .fingerprint = split.fingerprint(),
                  .source = source.description(),
                  .has_several_classes = split.has_several_classes()};
  subject.ids.reserve(split.size());
  for (std::int64_t image = 0; image < split.size(); ++image) subject.ids.emplace_back(split.id(image));
  return subject;
}

void record_inputs(const Split& split, Result& result) {
  const auto& origin = split.origin();
  result.image_fingerprint = split.image_fingerprint();
  result.inputs = origin.settings();
  std::vector<std::string> gone;
  for (const auto& [name, source] :
       {std::pair("lists", origin.lists), {"images", origin.images}, {"masks", origin.masks}}) {
    if (source.state == SplitOrigin::Source::State::gone) gone.push_back(fmt::format("{} in {}", name, source.folder));
  }
  if (gone.empty()) return;
  result.notes.push_back(fmt::format("Read from the shards alone, in {}; they could not be compared with the {}",
                                     origin.shards.folder, fmt::join(gone, " or the ")));
}

/// Adds what the result was made from, and what a reader should know of that.
void record_origin(const Split& split, const Provenance& provenance, Result& result) {
  result.provenance = provenance;
  if (const auto stage = unfinished_stage(result); !stage.empty()) {
    result.notes.push_back(fmt::format("The maps are of an unfinished run, at {}", stage));
  }
  result.versions = versions();
  record_inputs(split, result);
  std::ranges::move(notes_on_origin(provenance, result.source, split), std::back_inserter(result.notes));
}

Result evaluate_without_truth(const Split& split, MapSource& source, const EvalOptions& options,
                              const Communicator& group) {
  if (!options.scoremap_path().empty())
    log::warn("no maps are saved, since none are scored; wsol_dist predict saves them");
  source.check(split, group);
  if (split.name() == "test") require_unseen(source.provenance(), split);
  auto result = score_classification(split, source, batches_of_rank(split.size(), options.batch_size, group), group);
  record_origin(split, source.provenance(), result);
  return result;
}

}  // namespace

std::optional<Split> select_scored(const Split& split, const Result& result) {
  auto scored = split;
  if (split.size() > result.images) {
    std::unordered_set<std::string_view> ids;
    for (const auto& outcome : result.outcomes) ids.insert(outcome.id);
    std::vector<std::int64_t> images;
    for (std::int64_t image = 0; image < split.size(); ++image) {
      if (ids.contains(split.id(image))) images.push_back(image);
    }
    scored = split.select(std::move(images));
  }
  return scored.fingerprint() == result.fingerprint ? std::optional(scored) : std::nullopt;
}

Result evaluate(const Split& split, MapSource& source, const EvalOptions& options, const Communicator& group) {
  options.check();
  if (split.size() == 0) throw InputError("{} {} has no images", split.dataset(), split.name());
  if (split.truth_kind() == TruthKind::none) return evaluate_without_truth(split, source, options, group);
  const auto rule = options.rule(split.truth_kind());
  const Extras extras(options.scores);
  require_truth_for(extras, split);
  // The extras work at the image's own size, which a stored map may already have.
  const auto stored = !extras.empty() || split.has_several_classes() ? source.stored_options() : std::nullopt;
  const auto map_options = stored.value_or(MapOptions());
  std::vector evaluators{Evaluator(rule, map_options, extras)};
  if (options.finds_largest_contour_threshold && !rule.has_masks && rule.all_contours) {
    evaluators.emplace_back(Rule{.interval = rule.interval, .all_contours = false, .averages_ious = false},
                            map_options);
  }
  const ScoreOptions scoring{.fixed_threshold = options.fixed_threshold,
                             .thresholds_from = options.thresholds_from ? &*options.thresholds_from : nullptr,
                             .bootstrap = {.resamples = 0}};  // The ranks share them below.
  scoring.check(rule);
  source.check(split, group);
  const auto provenance = source.provenance();
  if (split.name() == "test") require_unseen(provenance, split);

  const int threads = options.threads > 0 ? options.threads : cores_of_rank();
  const auto map_path = options.scoremap_path();
  MapWriter writer(map_path, map_path.empty() ? MapSet() : map_set_of(split, source.description(), provenance), group);
  group.together([&] { score_own_images(split, source, stored, options, threads, writer, group, evaluators); });
  source.finish(group);

  const auto subject = subject_of(split, source);
  auto result = merge_ranks(std::move(evaluators.front()), group).compute(subject, scoring);
  writer.finish();
  if (evaluators.size() > 1) {
    const auto largest = merge_ranks(std::move(evaluators.back()), group);
    result.largest_contour_threshold = largest.compute(subject, {.bootstrap = {.resamples = 0}}).quality_threshold;
  }
  record_origin(split, provenance, result);
  result.provenance.thresholds_chosen_on =
      options.thresholds_from ? options.thresholds_from->scored_on() : ImagesUsed();
  const auto notes = notes_of(source, split.by_class().size(), group);
  result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
  if (options.bootstrap_resamples > 0) {
    add_bootstrap_intervals(result, {options.bootstrap_resamples, options.seed, threads}, group);
  }
  return result;
}

}  // namespace wsol
