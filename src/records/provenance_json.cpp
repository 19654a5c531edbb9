#include <array>
#include <set>

#include "wsol/core/json.hpp"
#include "wsol/records/provenance.hpp"

namespace wsol {
namespace {

using nlohmann::json;

/// Flags of the role `execution` are never recorded.
constexpr std::array recorded_roles{std::pair{"experiment", FlagRole::experiment}, std::pair{"data", FlagRole::data},
                                    std::pair{"scoring", FlagRole::scoring}};

json encode(const Fingerprint& digest) { return digest ? json(hexadecimal(*digest)) : json(); }

Fingerprint decode_digest(const json& text, std::string_view origin) {
  return text.is_null() ? Fingerprint() : parse_hexadecimal(text.get<std::string>(), origin);
}

json encode(const RecordedFlags& flags) {
  json encoded{{"at_default", json::array()}};
  for (const auto& [title, role] : recorded_roles) {
    auto& of_role = encoded[title] = json::object();
    for (const auto& [name, flag] : flags) {
      if (flag.role == role) of_role[name] = flag.value;
    }
  }
  for (const auto& [name, flag] : flags) {
    if (flag.is_default) encoded["at_default"].push_back(name);
  }
  return encoded;
}

RecordedFlags decode_flags(const json& encoded) {
  const auto at_default = encoded.at("at_default").get<std::set<std::string>>();
  RecordedFlags flags;
  for (const auto& [title, role] : recorded_roles) {
    for (const auto& [name, value] : encoded.at(title).get<Settings>()) {
      flags[name] = {value, role, at_default.contains(name)};
    }
  }
  return flags;
}

json encode(const ImagesUsed& used) {
  if (used.split.empty()) return {};
  return {{"split", used.split},
          {"lists", encode(used.lists)},
          {"images", encode(used.images)},
          {"mask_rule", used.mask_rule},
          {"drawn_by_seed", used.is_drawn_by_seed}};
}

ImagesUsed decode_images(const json& encoded, std::string_view origin) {
  if (encoded.is_null()) return {};
  return {encoded.at("split"), decode_digest(encoded.at("lists"), origin), decode_digest(encoded.at("images"), origin),
          encoded.at("mask_rule"), encoded.at("drawn_by_seed")};
}

json encode(const std::optional<Stage>& stage) {
  if (!stage) return {};
  return {{"epochs_done", stage->epochs_done},
          {"batches_done", stage->batches_done},
          {"epochs", stage->epochs},
          {"best", stage->is_best}};
}

std::optional<Stage> decode_stage(const json& encoded) {
  if (encoded.is_null()) return std::nullopt;
  return Stage{encoded.at("epochs_done"), encoded.at("batches_done"), encoded.at("epochs"), encoded.at("best")};
}

}  // namespace

std::string format_provenance(const Provenance& provenance) {
  const auto& start = provenance.starting_weights;
  const json encoded{{"flags", encode(provenance.flags)},
                     {"trained_on", encode(provenance.trained_on)},
                     {"chosen_on", encode(provenance.chosen_on)},
                     {"class_count", provenance.class_count ? json(*provenance.class_count) : json()},
                     {"starting_weights",
                      {{"name", start.name}, {"content", encode(start.content)}, {"settings", encode(start.settings)}}},
                     {"course", provenance.course},
                     {"stage", encode(provenance.stage)},
                     {"weights", encode(provenance.weights)},
                     {"map_flags", provenance.map_flags},
                     {"true_class", provenance.is_of_true_class},
                     {"thresholds_chosen_on", encode(provenance.thresholds_chosen_on)}};
  return encoded.dump(-1, ' ', false, json::error_handler_t::replace);
}

Provenance parse_provenance(std::string_view text, std::string_view origin) {
  try {
    const auto encoded = parse_json(text, origin);
    const auto& classes = encoded.at("class_count");
    const auto& start = encoded.at("starting_weights");
    return {.flags = decode_flags(encoded.at("flags")),
            .trained_on = decode_images(encoded.at("trained_on"), origin),
            .chosen_on = decode_images(encoded.at("chosen_on"), origin),
            .class_count = classes.is_null() ? std::nullopt : std::optional(classes.get<std::int64_t>()),
            .starting_weights = {start.at("name"), decode_digest(start.at("content"), origin),
                                 decode_digest(start.value("settings", json()), origin)},
            .course = encoded.at("course"),
            .stage = decode_stage(encoded.at("stage")),
            .weights = decode_digest(encoded.at("weights"), origin),
            .map_flags = encoded.at("map_flags"),
            .is_of_true_class = encoded.at("true_class"),
            .thresholds_chosen_on = decode_images(encoded.at("thresholds_chosen_on"), origin)};
  } catch (const json::exception& error) {
    throw InputError("{} has a damaged provenance: {}", origin, error.what());
  }
}

}  // namespace wsol
