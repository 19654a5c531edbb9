#include <algorithm>
#include <nlohmann/json.hpp>

#include "outcomes_file.hpp"
#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/log.hpp"
#include "wsol/eval/result.hpp"
#include "wsol/metrics/masks.hpp"

namespace wsol {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

Json nullable(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

std::optional<double> optional_number(const Json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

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
               {"fingerprint", fmt::format("{:016x}", result.fingerprint)},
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
                .fingerprint = std::strtoull(json.at("fingerprint").get<std::string>().c_str(), nullptr, 16),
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
  const auto fits_rule = [&](const auto& named) {
    return std::ssize(named.second) == (result.rule.has_masks ? bin_count(result.rule) : result.rule.threshold_count());
  };
  if (result.rule.interval < 1e-9 || result.counts.empty() || !std::ranges::all_of(result.counts, fits_rule)) {
    throw InputError("its counts do not fit its rule");
  }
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

fs::path beside(fs::path result, const char* ending) {
  if (result.extension() == ".json") result.replace_extension();
  return result.concat(ending);
}

}  // namespace

void write_result(const fs::path& path, const Result& result) {
  auto json = to_json(result);
  if (!result.outcomes.empty()) {
    const auto outcomes = beside(path, ".outcomes.h5");
    write_outcomes(outcomes, result);
    write_file(beside(path, ".images.csv"), format_images_csv(result));
    json["outcomes"] = {{"file", outcomes.filename().string()}, {"checksum", outcomes_checksum(result.outcomes)}};
  }
  write_file(path, dump(json));  // Last, so that a result is there only if all of it is.
}

Result read_result(const fs::path& path) {
  const auto file = fs::is_directory(path) ? path / "result.json" : path;
  const auto text = read_text(file);
  Result result;
  fs::path outcomes;
  std::string checksum;
  try {
    const auto json = Json::parse(text);
    result = from_json(json);
    if (json.at("outcomes").is_null()) return result;
    // A user may have renamed the result, with or without its outcomes.
    outcomes = beside(file, ".outcomes.h5");
    if (!fs::exists(outcomes))
      outcomes.replace_filename(fs::path(json["outcomes"].at("file").get<std::string>()).filename());
    checksum = json["outcomes"].at("checksum");
  } catch (const std::exception& error) {
    throw InputError("cannot read {} as a result of wsol_dist: {}", file, error.what());
  }
  if (!fs::exists(outcomes)) return result;
  result.outcomes = read_outcomes(outcomes);
  const auto fits_rule = [&](const ImageOutcome& image) {
    return !result.rule.has_masks || std::ssize(image.evidence) == 2 * bin_count(result.rule);
  };
  if (outcomes_checksum(result.outcomes) != checksum || !std::ranges::all_of(result.outcomes, fits_rule)) {
    log::warn("ignoring {}, which is damaged or belongs to another result than {}", outcomes, file);
    result.outcomes.clear();
  }
  return result;
}

}  // namespace wsol
