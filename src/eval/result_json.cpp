#include "result_json.hpp"

#include <algorithm>

#include "wsol/core/json.hpp"
#include "wsol/metrics/masks.hpp"

namespace wsol {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

Json nullable(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

std::optional<double> optional_number(const Json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

std::string hexadecimal(std::uint64_t digest) { return fmt::format("{:016x}", digest); }

std::uint64_t digest_of(const Json& text) { return std::strtoull(text.get<std::string>().c_str(), nullptr, 16); }

Json scores_to_json(const std::vector<Score>& scores) {
  auto json = Json::object();
  for (const auto& score : scores)
    json[score.name] = {{"value", score.value}, {"threshold", nullable(score.threshold)}};
  return json;
}

std::vector<Score> scores_from_json(const Json& json) {
  std::vector<Score> scores;
  for (const auto& [name, score] : json.items()) {
    const auto threshold = optional_number(score.at("threshold"));
    if (threshold && (*threshold < 0 || *threshold > 1)) throw InputError("the threshold of {} is not in [0, 1]", name);
    scores.push_back({name, score.at("value"), threshold});
  }
  return scores;
}

Json to_json(const Result& result) {
  const auto& rule = result.rule;
  Json json = {{"format_version", format_version},
               {"dataset", result.dataset},
               {"split", result.split},
               {"images", result.images},
               {"official", result.is_official},
               {"metric", result.metric},
               {"localization", result.localization},
               {"interval", nullptr},
               {"classification", nullable(result.classification)},
               {"scores", scores_to_json(result.scores)},
               {"at_thresholds", Json::array()},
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
               {"settings", result.settings},
               {"versions", result.versions},
               {"quality_threshold", result.quality_threshold},
               {"outcomes", nullptr},
               {"classes", Json::array()},
               {"counts", result.counts}};
  if (result.interval) {
    const auto& [low, high, resamples, seed] = *result.interval;
    json["interval"] = {{"low", low}, {"high", high}, {"resamples", resamples}, {"seed", seed}};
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
  const auto& rule = result.rule;
  rule.check();
  const auto length = rule.has_masks ? bin_count(rule) : rule.threshold_count();
  const auto has_length = [&](const auto& named) { return std::ssize(named.second) == length; };
  const auto& counts = result.counts;
  const bool has_all =
      rule.has_masks ? counts.contains("foreground") && counts.contains("background") : !counts.empty();
  if (!has_all || !std::ranges::all_of(counts, has_length)) throw InputError("its counts do not fit its rule");
  if (result.images < 1) throw InputError("it is of {} images", result.images);
  if (result.quality_threshold < 0 || result.quality_threshold > 1) {
    throw InputError("its quality_threshold is not in [0, 1]");
  }
}

Result from_json(const Json& json) {
  if (const int version = json.at("format_version"); version > format_version) {
    throw InputError("its format version is {}, and this wsol_dist reads up to {}; upgrade it", version,
                     format_version);
  }
  const auto& rule = json.at("rule");
  Result result{.dataset = json.at("dataset"),
                .split = json.at("split"),
                .images = json.at("images"),
                .is_official = json.at("official"),
                .fingerprint = digest_of(json.at("fingerprint")),
                .metric = json.at("metric"),
                .rule = {rule.at("truth") == "masks", rule.at("cam_curve_interval"), rule.at("multi_contour_eval"),
                         rule.at("multi_iou_eval"), rule.at("iou_threshold_list")},
                .localization = json.at("localization"),
                .classification = optional_number(json.at("classification")),
                .scores = scores_from_json(json.at("scores")),
                .counts = json.at("counts"),
                .quality_threshold = json.at("quality_threshold"),
                .notes = json.at("notes"),
                .source = json.at("source"),
                .settings = json.at("settings"),
                .versions = json.at("versions")};
  // The first release wrote neither of these.
  if (const auto digest = json.value("image_fingerprint", Json()); !digest.is_null()) {
    result.image_fingerprint = digest_of(digest);
  }
  result.inputs = json.value("inputs", Settings());
  if (const auto& interval = json.at("interval"); !interval.is_null()) {
    result.interval = {interval.at("low"), interval.at("high"), interval.at("resamples"), interval.at("seed")};
  }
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
    const bool is_long = name == "counts" || name == "classes" || name == "rule";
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
