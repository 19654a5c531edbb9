#include "wsol/metrics/evaluator.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "map_sketch.hpp"
#include "packing.hpp"
#include "summary.hpp"
#include "wsol/metrics/boxes.hpp"
#include "wsol/metrics/masks.hpp"

namespace wsol {

/// What is kept of an image.
struct ImageRecord {
  int label = 0;
  int predicted_label = -1;
  int label_rank = 0;
  int ranked_labels = 0;
  bool was_resized = false;
  bool is_faint = false;
  MapSketch sketch;
  Evidence evidence;
};

using ImageRecords = std::map<std::string, ImageRecord, std::less<>>;

namespace {

constexpr std::string_view evaluator_signature = "wsol_dist evaluator\n";

void transfer_options(auto& archive, auto& rule, auto& has_normalization, auto& normalization, auto& percentile) {
  archive(rule.has_masks, rule.interval, rule.all_contours, rule.averages_ious, rule.ious);
  archive(has_normalization, normalization, percentile);
}

void transfer_record(auto& archive, auto& id, auto& record) {
  archive(id, record.label, record.predicted_label, record.label_rank, record.ranked_labels);
  archive(record.was_resized, record.is_faint, record.sketch, record.evidence);
}

void check_truth(const Sample& sample, const Rule& rule) {
  if (sample.label < 0) throw InputError("{} has the label {}; labels count from 0", sample.id, sample.label);
  if (rule.has_masks) {
    if (sample.mask.size() != map_pixels) throw InputError("the mask of {0} is not {1}x{1}", sample.id, map_side);
    // Without an early exit, so that the loop is vectorised.
    std::uint8_t has_stray = 0;
    for (const std::uint8_t kind : sample.mask) has_stray |= kind > mask_foreground && kind != mask_ignored ? 1 : 0;
    if (has_stray != 0) {
      throw InputError("the mask of {} has values other than {} (background), {} (foreground) and {} (ignored)",
                       sample.id, mask_background, mask_foreground, mask_ignored);
    }
    return;
  }
  if (sample.boxes.empty()) throw InputError("{} has no true box", sample.id);
  constexpr int farthest = 2 * map_side;  // Boxes may overhang, but one beyond this was never scaled.
  for (const auto& [x0, y0, x1, y1] : sample.boxes) {
    if (x0 < 0 || y0 < 0 || x1 < x0 || y1 < y0 || x1 > farthest || y1 > farthest) {
      throw InputError("{} has the true box {},{},{},{}; expected x0,y0,x1,y1, scaled to {}", sample.id, x0, y0, x1, y1,
                       map_side);
    }
  }
}

/// Whether the map has a shape, all of which lies below the first step that the metric can see.
bool is_faint(std::span<const double> scores, const MapSketch& sketch, const Rule& rule) {
  constexpr double first_level = 1.0 / 255;
  if (std::ranges::max(sketch.levels) > 1) return false;  // Which spares nearly every map a pass over its pixels.
  const auto [lowest, highest] = std::ranges::minmax(scores);
  return highest > lowest && highest < (rule.has_masks ? std::min(rule.interval, first_level) : first_level);
}

/// A rare faint map is a miss, as in the reference. Many are on another scale.
void check_faint_maps(const ImageRecords& records, Result& result) {
  const auto has_faint_map = [](const auto& entry) { return entry.second.is_faint; };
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

ImageRecord make_record(const Sample& sample, const Rule& rule, const MapOptions& options) {
  thread_local ScoreMap buffer;
  thread_local BoxFinder finder;
  check_truth(sample, rule);
  const auto origin = fmt::format("the map of {}", sample.id);
  ImageRecord record{.label = sample.label, .was_resized = sample.height != map_side || sample.width != map_side};
  const auto scores = prepare_map(sample.map, sample.height, sample.width, options, origin, buffer);
  try {
    if (rule.has_masks) {
      record.evidence = mask_evidence(scores, sample.mask, rule);
    } else {
      finder.read(scores, rule.all_contours);
      record.evidence = finder.evidence(sample.boxes);
    }
  } catch (const Error&) {
    require_scores(scores, origin);
    throw;
  }
  record.sketch = MapSketch::of(scores);
  record.is_faint = is_faint(scores, record.sketch, rule);

  const auto ranked =
      sample.ranked_labels.first(std::min<std::size_t>(sample.ranked_labels.size(), most_ranked_labels));
  if (std::ranges::any_of(ranked, [&](int label) { return label < 0 || std::ranges::count(ranked, label) > 1; })) {
    throw InputError("{} has the predicted labels {}; expected distinct labels from 0", sample.id, ranked);
  }
  record.ranked_labels = static_cast<int>(ranked.size());
  if (!ranked.empty()) record.predicted_label = ranked.front();
  if (const auto place = std::ranges::find(ranked, sample.label); place != ranked.end()) {
    record.label_rank = static_cast<int>(place - ranked.begin()) + 1;
  }
  return record;
}

void check_repeat(std::string_view id, const ImageRecord& first, const ImageRecord& second) {
  if (first.label != second.label) {
    throw InputError("{} came twice, with the labels {} and {}", id, first.label, second.label);
  }
  // Rounding touches all of a map. If the sampled pixels are exactly alike, a change elsewhere is not rounding.
  const bool is_edited = first.sketch.digest == second.sketch.digest && first.evidence != second.evidence;
  if (is_edited || !first.sketch.resembles(second.sketch)) {
    throw InputError("{} came twice, with different maps; each image has one map, so start anew for each pass", id);
  }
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
int count_known_ranks(const ImageRecords& records, int class_count, Result& result) {
  const auto ranked_labels = [](const auto& entry) { return entry.second.ranked_labels; };
  const auto& [poorest_id, poorest] = *std::ranges::min_element(records, {}, ranked_labels);
  if (poorest.ranked_labels >= std::clamp(class_count, 1, most_ranked_labels)) return most_ranked_labels;
  if (poorest.ranked_labels > 0) {
    if (!result.rule.has_masks) result.notes.emplace_back("Top-5 Loc needs five predicted labels for every image");
    return 1;
  }
  if (std::ranges::any_of(records, ranked_labels)) {
    result.notes.push_back(fmt::format("Predicted labels are left out, since {} has none", poorest_id));
  }
  return 0;
}

}  // namespace

struct Evaluator::State {
  Rule rule;
  MapOptions maps;
  ImageRecords records;
  mutable std::mutex mutex;  ///< Guards `records`.
};

Evaluator::Evaluator(Rule rule, const MapOptions& maps) : state_(std::make_unique<State>()) {
  rule.check();
  maps.check();
  state_->rule = std::move(rule);
  state_->maps = maps;
}

Evaluator::Evaluator(const Evaluator& other) : Evaluator(other.rule(), other.map_options()) {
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

std::int64_t Evaluator::size() const {
  const std::scoped_lock lock(state_->mutex);
  return std::ssize(state_->records);
}

void Evaluator::add(const Sample& sample) {
  auto record = make_record(sample, state_->rule, state_->maps);
  const std::scoped_lock lock(state_->mutex);
  if (const auto first = state_->records.find(sample.id); first != state_->records.end()) {
    check_repeat(sample.id, first->second, record);
  } else {
    state_->records.emplace(sample.id, std::move(record));
  }
}

void Evaluator::merge(Evaluator other) {
  if (other.rule() != rule() || other.map_options() != map_options()) {
    throw InputError("only evaluators with the same metric, thresholds and normalisation can be merged");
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
  const std::scoped_lock lock(state_->mutex);
  for (const auto& [id, record] : state_->records) transfer_record(writer, id, record);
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
  Evaluator evaluator(rule, maps);
  while (!reader.is_at_end()) {
    std::string id;
    ImageRecord record;
    transfer_record(reader, id, record);
    reader.require(fits_rule(record.evidence, rule));
    evaluator.state_->records.emplace(std::move(id), std::move(record));
  }
  return evaluator;
}

Result Evaluator::compute(const Subject& subject, const ScoreOptions& options) const {
  options.check(rule());
  Result result{.dataset = subject.dataset,
                .split = subject.split,
                .images = std::ssize(subject.ids),
                .is_official = subject.is_official,
                .fingerprint = subject.fingerprint,
                .metric = rule().name(),
                .rule = rule(),
                .source = subject.source};
  std::unique_lock lock(state_->mutex);
  const auto& records = state_->records;
  check_coverage(subject, records);
  std::int64_t resized = 0;
  result.outcomes.reserve(subject.ids.size());
  for (const auto& id : subject.ids) {
    const auto& record = records.find(id)->second;
    result.outcomes.push_back({id, record.label, record.predicted_label, record.label_rank, 0, record.evidence});
    resized += record.was_resized ? 1 : 0;
  }
  result.notes = notes_on_maps(map_options().remarks(resized), result.images);
  check_faint_maps(records, result);
  const int ranks_known = count_known_ranks(records, subject.class_count, result);
  lock.unlock();

  summarise(ranks_known, options, result);
  if (options.bootstrap.resamples > 0) result.interval = resample_interval(result, options.bootstrap);
  return result;
}

}  // namespace wsol
