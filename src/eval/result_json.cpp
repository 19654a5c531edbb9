#include "result_json.hpp"

#include <algorithm>
#include <cmath>

#include "wsol/core/json.hpp"
#include "wsol/metrics/masks.hpp"
#include "wsol/metrics/unmeasured.hpp"
#include "wsol/records/formats.hpp"
#include "wsol/records/migrations.hpp"

namespace wsol {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* training_prefix = "training.";

Json nullable(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

std::optional<double> optional_number(const Json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

std::uint64_t digest_of(const Json& text) { return parse_hexadecimal(text.get<std::string>(), "it"); }

/// With the provenance spelt out among them, for scripts that read only the settings.
Settings settings_to_write(const Result& result) {
  auto settings = result.settings;
  const bool is_of_a_run = settings.contains("epochs");
  for (const auto& [name, value] : describe_training(result.provenance)) {
    if (!is_of_a_run || !result.settings.contains(name)) settings[training_prefix + name] = value;
  }
  return settings;
}

Json provenance_to_json(const Provenance& provenance) {
  const auto text = format_provenance(provenance);
  return text == format_provenance({}) ? Json() : Json::parse(text);
}

Json interval_to_json(const std::optional<Interval>& interval) {
  if (!interval) return {};
  return {
      {"low", interval->low}, {"high", interval->high}, {"resamples", interval->resamples}, {"seed", interval->seed}};
}

std::optional<Interval> interval_from_json(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return Interval{json.at("low"), json.at("high"), json.at("resamples"), json.at("seed")};
}

Json scores_to_json(const std::vector<Score>& scores) {
  auto json = Json::object();
  for (const auto& score : scores) {
    json[score.name] = {{"value", score.value}, {"threshold", nullable(score.threshold)}};
    if (score.interval) json[score.name]["interval"] = interval_to_json(score.interval);
  }
  return json;
}

std::vector<Score> scores_from_json(const Json& json) {
  std::vector<Score> scores;
  for (const auto& [name, score] : json.items()) {
    const auto threshold = optional_number(score.at("threshold"));
    if (threshold && (*threshold < 0 || *threshold > 1)) throw InputError("the threshold of {} is not in [0, 1]", name);
    scores.push_back({name, score.at("value"), threshold, interval_from_json(score.value("interval", Json()))});
  }
  return scores;
}

Json errors_to_json(const std::optional<ErrorCounts>& errors) {
  if (!errors) return {};
  Json json = {{"threshold", errors->threshold}};
  for (std::size_t kind = 0; kind < error_kinds.size(); ++kind) json[error_kinds[kind].word] = errors->counts[kind];
  return json;
}

std::optional<ErrorCounts> errors_from_json(const Json& json) {
  if (json.is_null()) return std::nullopt;
  ErrorCounts errors{json.at("threshold")};
  if (errors.threshold < 0 || errors.threshold > 1) throw InputError("the threshold of its errors is not in [0, 1]");
  for (std::size_t kind = 0; kind < error_kinds.size(); ++kind) errors.counts[kind] = json.at(error_kinds[kind].word);
  return errors;
}

Json segmentation_to_json(const std::optional<Segmentation>& segmentation) {
  if (!segmentation) return {};
  const auto& [score, best, chosen_on, means, counts] = *segmentation;
  auto ious = Json::array();
  for (std::size_t value = 0; value < counts.truth.size(); ++value) ious.push_back(nullable(counts.iou(value, best)));
  return {{"score", score},
          {"threshold", 1.0 * best / seed_thresholds},
          {"threshold_chosen_on", chosen_on},
          {"ious", ious},
          {"by_threshold", means},
          {"true_pixels", counts.truth},
          {"predicted_pixels", counts.predicted},
          {"shared_pixels", counts.both}};
}

std::optional<Segmentation> segmentation_from_json(const Json& json) {
  if (json.is_null()) return std::nullopt;
  const double best = std::round(json.at("threshold").get<double>() * seed_thresholds);
  const SeedCounts counts{json.at("true_pixels"), json.at("predicted_pixels"), json.at("shared_pixels")};
  const auto is_whole = [&](const auto& rows) {
    return rows.size() == counts.truth.size() &&
           std::ranges::all_of(rows, [](const auto& row) { return row.size() == seed_thresholds; });
  };
  if (best < 0 || best >= seed_thresholds || !is_whole(counts.predicted) || !is_whole(counts.both)) {
    throw InputError("its segmentation is damaged");
  }
  return Segmentation{json.at("score"), static_cast<int>(best), json.at("threshold_chosen_on"), json.at("by_threshold"),
                      counts};
}

Json to_json(const Result& result) {
  const auto& rule = result.rule;
  Json json = {{"format_version", formats::result.version},
               {"dataset", result.dataset},
               {"split", result.split},
               {"images", result.images},
               {"pairs", result.pairs > 0 ? Json(result.pairs) : Json()},
               {"class_count", result.class_count},
               {"official", result.is_official},
               {"metric", result.metric},
               {"localization", nullable(measured_localization(result))},
               {"interval", interval_to_json(result.interval)},
               {"classification", nullable(result.classification)},
               {"scores", scores_to_json(result.scores)},
               {"at_thresholds", Json::array()},
               {"errors", errors_to_json(result.errors)},
               {"by_size", Json::array()},
               {"notes", result.notes},
               {"rule",
                {{"truth", rule.has_masks ? "masks" : "boxes"},
                 {"cam_curve_interval", rule.interval},
                 {"multi_contour_eval", rule.all_contours},
                 {"multi_iou_eval", rule.averages_ious},
                 {"iou_threshold_list", rule.ious}}},
               {"fingerprint", hexadecimal(result.fingerprint)},
               {"image_fingerprint", result.image_fingerprint ? Json(hexadecimal(*result.image_fingerprint)) : Json()},
               {"inputs", result.inputs},
               {"source", result.source},
               {"settings", settings_to_write(result)},
               {"provenance", provenance_to_json(result.provenance)},
               {"versions", result.versions},
               {"quality_threshold", result.quality_threshold},
               {"largest_contour_threshold", nullable(result.largest_contour_threshold)},
               {"outcomes", nullptr},
               {"classes", Json::array()},
               {"segmentation", segmentation_to_json(result.segmentation)},
               {"counts", result.counts}};
  for (const auto& [size, images, localization, scores] : result.sizes) {
    json["by_size"].push_back(
        {{"size", size}, {"images", images}, {"localization", localization}, {"scores", scores_to_json(scores)}});
  }
  for (const auto& [origin, localization, scores] : result.at_thresholds) {
    json["at_thresholds"].push_back(
        {{"origin", origin}, {"localization", localization}, {"scores", scores_to_json(scores)}});
  }
  for (const auto& one : result.classes) {
    json["classes"].push_back({{"label", one.label},
                               {"images", one.images},
                               {"localization", nullable(one.localization)},
                               {"at_split_thresholds", one.at_split_thresholds}});
  }
  return json;
}

void check_consistency(const Result& result) {
  if (!measured_localization(result)) {
    if (result.classification && result.counts.empty()) return;
    throw InputError("its localization is not a number");
  }
  const auto& rule = result.rule;
  rule.check();
  const auto length = rule.has_masks ? bin_count(rule) : rule.threshold_count();
  const auto has_length = [&](const auto& named) { return std::ssize(named.second) == length; };
  const auto& counts = result.counts;
  const bool has_all =
      rule.has_masks ? counts.contains("foreground") && counts.contains("background") : !counts.empty();
  if (!has_all || !std::ranges::all_of(counts, has_length)) throw InputError("its counts do not fit its rule");
  if (result.class_count < 0) throw InputError("it is of {} classes", result.class_count);
  if (result.images < 1) throw InputError("it is of {} images", result.images);
  for (const double threshold : {result.quality_threshold, result.largest_contour_threshold.value_or(0)}) {
    if (threshold < 0 || threshold > 1)
      throw InputError("its quality_threshold or largest_contour_threshold is not in [0, 1]");
  }
}

Result from_json(const Json& json) {
  formats::result.check(json.at("format_version"), "it");
  const auto& rule = json.at("rule");
  Result result{.dataset = json.at("dataset"),
                .split = json.at("split"),
                .images = json.at("images"),
                .is_official = json.at("official"),
                .fingerprint = digest_of(json.at("fingerprint")),
                .metric = json.at("metric"),
                .rule = {rule.at("truth") == "masks", rule.at("cam_curve_interval"), rule.at("multi_contour_eval"),
                         rule.at("multi_iou_eval"), rule.at("iou_threshold_list")},
                .localization = optional_number(json.at("localization")).value_or(NAN),
                .classification = optional_number(json.at("classification")),
                .scores = scores_from_json(json.at("scores")),
                .counts = json.at("counts"),
                .quality_threshold = json.at("quality_threshold"),
                .notes = json.at("notes"),
                .source = json.at("source"),
                .settings = json.at("settings"),
                .versions = json.at("versions")};
  // Members that were added within the format may be absent.
  const auto provenance = json.value("provenance", Json());
  result.provenance = provenance.is_null() ? migrations::of_result(result.settings, result.source, "it")
                                           : parse_provenance(provenance.dump(), "it");
  std::erase_if(result.settings, [](const auto& entry) { return entry.first.starts_with(training_prefix); });
  result.largest_contour_threshold = optional_number(json.value("largest_contour_threshold", Json()));
  if (const auto digest = json.value("image_fingerprint", Json()); !digest.is_null()) {
    result.image_fingerprint = digest_of(digest);
  }
  result.inputs = json.value("inputs", Settings());
  if (const auto pairs = json.value("pairs", Json()); !pairs.is_null()) result.pairs = pairs;
  result.class_count = json.value("class_count", 0);
  result.errors = errors_from_json(json.value("errors", Json()));
  result.segmentation = segmentation_from_json(json.value("segmentation", Json()));
  for (const auto& one : json.value("by_size", Json::array())) {
    result.sizes.push_back(
        {one.at("size"), one.at("images"), one.at("localization"), scores_from_json(one.at("scores"))});
  }
  result.interval = interval_from_json(json.at("interval"));
  for (const auto& given : json.at("at_thresholds")) {
    result.at_thresholds.push_back(
        {given.at("origin"), given.at("localization"), scores_from_json(given.at("scores"))});
  }
  for (const auto& one : json.at("classes")) {
    result.classes.push_back(
        {one.at("label"), one.at("images"), optional_number(one.at("localization")), one.at("at_split_thresholds")});
  }
  check_consistency(result);
  return result;
}

/// A line for each member, since a line for each count would bury the scores.
std::string dump(const Json& json) {
  std::string text;
  for (const auto& [name, value] : json.items()) {
    const bool is_long = name == "counts" || name == "classes" || name == "rule" || name == "provenance" ||
                         name == "by_size" || name == "segmentation";
    auto dumped = value.dump(is_long ? -1 : 2, ' ', false, Json::error_handler_t::replace);
    for (auto at = dumped.find('\n'); at != std::string::npos; at = dumped.find('\n', at + 1))
      dumped.insert(at + 1, "  ");
    text += fmt::format("{}\n  \"{}\": {}", text.empty() ? "{" : ",", name, dumped);
  }
  return text + "\n}\n";
}

}  // namespace

std::string format_result_json(const Result& result, const std::optional<OutcomesLink>& outcomes) {
  auto json = to_json(result);
  if (outcomes) json["outcomes"] = {{"file", outcomes->file}, {"checksum", outcomes->checksum}};
  return dump(json);
}

ResultJson parse_result_json(std::string_view text, const std::string& origin) {
  try {
    const auto json = parse_json<Json>(text, "it");
    ResultJson parsed{from_json(json)};
    if (const auto& link = json.at("outcomes"); !link.is_null())
      parsed.outcomes = {link.at("file"), link.at("checksum")};
    return parsed;
  } catch (const std::exception& error) {
    throw InputError("cannot read {} as a result of wsol_dist: {}", origin, error.what());
  }
}

}  // namespace wsol
