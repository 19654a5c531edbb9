#include "wsol/metrics/evaluator.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "extra_scores.hpp"
#include "image_record.hpp"
#include "packing.hpp"

namespace wsol {

using ImageRecords = std::map<std::string, ImageRecord, std::less<>>;

namespace {

constexpr std::string_view evaluator_signature = "wsol_dist evaluator\n";

void transfer_options(auto& archive, auto& rule, auto& has_normalization, auto& normalization, auto& percentile) {
  archive(rule.has_masks, rule.interval, rule.all_contours, rule.averages_ious, rule.ious);
  archive(has_normalization, normalization, percentile);
}

void transfer_class(auto& archive, auto& record) {
  archive(record.label, record.predicted_label, record.label_rank, record.ranked_labels);
  archive(record.was_resized, record.is_faint, record.sketch, record.evidence);
  if (archive.version() > 1) archive(record.boxed.silhouette, record.boxed.truth, record.games);
}

/// Version 1 has one class an image.
void transfer_image(auto& archive, auto& id, auto& record, auto& class_count) {
  archive(id);
  if (archive.version() > 1)
    archive(record.whole.corloc, record.whole.seeds, record.class_scores, record.labels, class_count);
}

/// In the order of the outcomes, each with its image's id.
using ScoredClasses = std::vector<std::pair<std::string_view, const ClassRecord*>>;

/// A rare faint map is a miss, as in the reference. Many are on another scale.
void check_faint_maps(const ScoredClasses& records, Result& result) {
  const auto has_faint_map = [](const auto& entry) { return entry.second->is_faint; };
  const auto faint = std::ranges::count_if(records, has_faint_map);
  if (faint == 0) return;
  const auto finding =
      fmt::format("{} of {} maps have values so small that they quantise to nothing, the first being {}", faint,
                  records.size(), std::ranges::find_if(records, has_faint_map)->first);
  if (100 * faint > std::ssize(records)) {
    throw InputError("{}. For maps that are not scaled to [0, 1], as when they sum to 1, pass --normalize minmax",
                     finding);
  }
  result.notes.push_back(finding);
}

void check_coverage(const Subject& subject, const ImageRecords& records) {
  if (subject.ids.empty()) throw InputError("{} {} has no images", subject.dataset, subject.split);
  std::set<std::string_view> listed;
  std::vector<std::string_view> missing;
  for (const auto& id : subject.ids) {
    if (!listed.insert(id).second) throw InputError("{} {} lists {} twice", subject.dataset, subject.split, id);
    if (!records.contains(id)) missing.push_back(id);
  }
  if (!missing.empty()) {
    const auto named = std::span(missing).first(std::min<std::size_t>(missing.size(), 5));
    throw InputError("the maps of {} of the {} images of {} {} are missing: {}{}", missing.size(), listed.size(),
                     subject.dataset, subject.split, fmt::join(named, ", "),
                     named.size() < missing.size() ? " and more" : "");
  }
  for (const auto& [id, record] : records) {
    if (!listed.contains(id)) throw InputError("{} is not an image of {} {}", id, subject.dataset, subject.split);
  }
}

/// How far down all images' predictions go: 0, 1 or 5. Notes what cannot be scored for want of them.
int count_known_ranks(const ScoredClasses& records, int class_count, Result& result) {
  const auto ranked_labels = [](const auto& entry) { return entry.second->ranked_labels; };
  const auto& [poorest_id, poorest] = *std::ranges::min_element(records, {}, ranked_labels);
  if (poorest->ranked_labels >= std::clamp(class_count, 1, most_ranked_labels)) return most_ranked_labels;
  if (poorest->ranked_labels > 0) {
    if (!result.rule.has_masks) result.notes.emplace_back("Top-5 Loc needs five predicted labels for every image");
    return 1;
  }
  if (std::ranges::any_of(records, ranked_labels)) {
    result.notes.push_back(fmt::format("Predicted labels are left out, since {} has none", poorest_id));
  }
  return 0;
}

/// None unless every image has the scores of all classes.
std::optional<double> mean_average_precision_of(const ImageRecords& records) {
  std::vector<std::vector<float>> scores;
  std::vector<std::vector<int>> labels;
  for (const auto& [id, record] : records) {
    if (record.class_scores.empty()) return std::nullopt;
    scores.push_back(record.class_scores);
    labels.push_back(record.labels);
    if (scores.back().size() != scores.front().size()) throw InputError("{} has logits of another length", id);
  }
  return mean_average_precision(scores, labels);
}

}  // namespace

struct Evaluator::State {
  Rule rule;
  MapOptions maps;
  Extras extras;
  ImageRecords records;
  mutable std::mutex mutex;  ///< Guards `records`.
};

Evaluator::Evaluator(Rule rule, const MapOptions& maps, Extras extras) : state_(std::make_unique<State>()) {
  rule.check();
  maps.check();
  state_->rule = std::move(rule);
  state_->maps = maps;
  state_->extras = extras;
}

Evaluator::Evaluator(const Evaluator& other) : Evaluator(other.rule(), other.map_options(), other.extras()) {
  const std::scoped_lock lock(other.state_->mutex);
  state_->records = other.state_->records;
}

Evaluator::Evaluator(Evaluator&& other) noexcept = default;
Evaluator::~Evaluator() = default;

Evaluator& Evaluator::operator=(Evaluator other) noexcept {
  state_.swap(other.state_);
  return *this;
}

const Rule& Evaluator::rule() const { return state_->rule; }
const MapOptions& Evaluator::map_options() const { return state_->maps; }
const Extras& Evaluator::extras() const { return state_->extras; }

std::int64_t Evaluator::size() const {
  const std::scoped_lock lock(state_->mutex);
  return std::ssize(state_->records);
}

void Evaluator::add(const Sample& sample) { add(ImageSample{.classes = {&sample, 1}}); }

void Evaluator::add(const ImageSample& image) {
  auto record = make_record(image, state_->rule, state_->maps, state_->extras);
  const auto id = image.classes[0].id;
  const std::scoped_lock lock(state_->mutex);
  if (const auto first = state_->records.find(id); first != state_->records.end()) {
    check_repeat(id, first->second, record);
  } else {
    state_->records.emplace(id, std::move(record));
  }
}

void Evaluator::merge(Evaluator other) {
  if (other.rule() != rule() || other.map_options() != map_options() || other.extras() != extras()) {
    throw InputError("only evaluators with the same metric, scores, thresholds and normalisation can be merged");
  }
  const std::scoped_lock lock(state_->mutex);
  auto& records = state_->records;
  for (const auto& [id, record] : other.state_->records) {
    if (const auto first = records.find(id); first != records.end()) check_repeat(id, first->second, record);
  }
  records.merge(other.state_->records);
}

std::string Evaluator::serialize() const {
  packing::Writer writer(evaluator_signature, formats::evaluator);
  const auto& maps = state_->maps;
  const bool has_normalization = maps.normalization.has_value();
  const auto normalization = maps.normalization.value_or(Normalization::minmax);
  transfer_options(writer, rule(), has_normalization, normalization, maps.ivr_percentile);
  writer(extras());
  const std::scoped_lock lock(state_->mutex);
  for (const auto& [id, record] : state_->records) {
    const auto class_count = static_cast<std::uint32_t>(record.classes.size());
    transfer_image(writer, id, record, class_count);
    for (const auto& of_class : record.classes) transfer_class(writer, of_class);
  }
  return std::move(writer).finish();
}

Evaluator Evaluator::deserialize(std::string_view bytes) {
  packing::Reader reader(bytes, evaluator_signature, formats::evaluator, "the stored evaluator");
  Rule rule;
  MapOptions maps;
  bool has_normalization = false;
  Normalization normalization{};
  transfer_options(reader, rule, has_normalization, normalization, maps.ivr_percentile);
  if (has_normalization) maps.normalization = normalization;
  Extras extras;
  if (reader.version() > 1) reader(extras);
  Evaluator evaluator(rule, maps, extras);
  while (!reader.is_at_end()) {
    std::string id;
    ImageRecord record;
    std::uint32_t class_count = 1;
    transfer_image(reader, id, record, class_count);
    reader.require(class_count > 0 && (!extras.has(Extra::corloc) || fits_rule(record.whole.corloc, {})));
    while (record.classes.size() < class_count) {
      transfer_class(reader, record.classes.emplace_back());
      reader.require(fits_rule(record.classes.back().evidence, rule));
    }
    evaluator.state_->records.emplace(std::move(id), std::move(record));
  }
  return evaluator;
}

Result Evaluator::compute(const Subject& subject, const ScoreOptions& options) const {
  options.check(rule());
  extras().check(options.fixed_threshold);
  Result result{.dataset = subject.dataset,
                .split = subject.split,
                .images = std::ssize(subject.ids),
                .is_official = subject.is_official,
                .fingerprint = subject.fingerprint,
                .metric = rule().name(),
                .rule = rule(),
                .source = subject.source,
                .class_count = subject.class_count};
  std::unique_lock lock(state_->mutex);
  const auto& records = state_->records;
  check_coverage(subject, records);
  std::int64_t resized = 0;
  ScoredClasses scored;
  std::vector<const BoxedMap*> boxed;
  result.outcomes.reserve(subject.ids.size());
  for (const auto& id : subject.ids) {
    const auto& image = records.find(id)->second;
    for (const auto& record : image.classes) {
      result.outcomes.push_back({.id = id,
                                 .label = record.label,
                                 .predicted_label = record.predicted_label,
                                 .label_rank = record.label_rank,
                                 .evidence = record.evidence,
                                 .games = record.games});
      if (&record == &image.classes.front()) result.outcomes.back().whole = image.whole;
      resized += record.was_resized ? 1 : 0;
      scored.emplace_back(id, &record);
      if (!record.boxed.truth.empty()) boxed.push_back(&record.boxed);
    }
  }
  if (boxed.size() < scored.size()) boxed.clear();  // Some came from an evaluator that was stored in version 1.
  if (subject.has_several_classes || std::ssize(scored) > result.images) result.pairs = std::ssize(scored);
  result.notes = notes_on_maps(map_options().remarks(resized), result.samples());
  check_faint_maps(scored, result);
  const int ranks_known = count_known_ranks(scored, subject.class_count, result);
  const auto precision = mean_average_precision_of(records);
  lock.unlock();  // A record never changes or moves once it is there.

  summarise(ranks_known, boxed, options, result);
  if (precision) result.scores.push_back({"mAP", *precision});
  summarise_extras(extras(), options, result);
  if (options.bootstrap.resamples > 0) add_intervals(result, options.bootstrap);
  return result;
}

}  // namespace wsol
