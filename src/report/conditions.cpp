#include "conditions.hpp"

#include <fmt/ranges.h>

#include <map>

namespace wsol::report {
namespace {

std::string search_of(const Run& run) {
  const auto halving = run.setting("halving_factor");
  if (halving.empty()) return "none";
  const auto size = run.search_trials > 0 ? fmt::format("{} trials", run.search_trials) : "a sweep";
  return halving == "0" ? size : size + " with halving";
}

/// "epochs (20 against 10)" for each condition that differs.
std::vector<std::string> differing_conditions(const Run& own, const Run& other) {
  std::vector<std::string> found;
  const auto& mine = own.result->provenance;
  const auto& theirs = other.result->provenance;
  const auto add_data = [&](const ImagesUsed& a, const ImagesUsed& b, const char* purpose) {
    if (!differences(a, b, purpose).empty()) found.push_back(fmt::format("{} data", purpose));
  };
  add_data(mine.trained_on, theirs.trained_on, "training");
  add_data(mine.chosen_on, theirs.chosen_on, "val");
  const auto add = [&](const char* condition, const auto& value_of) {
    if (value_of(own) == value_of(other)) return;
    found.push_back(fmt::format("{} ({} against {})", condition, value_of(own), value_of(other)));
  };
  add("epochs", [](const Run& run) { return run.result->provenance.flag("epochs"); });
  add("input size", [](const Run& run) {
    const auto& origin = run.result->provenance;
    const auto scored_at = origin.map_flags.find("eval_size");
    return origin.flag("crop_size") + (scored_at == origin.map_flags.end() ? "" : ", scored at " + scored_at->second);
  });
  add("search", search_of);
  return found;
}

bool is_in_python(const Entry& entry) { return !entry.first().result->provenance.flag("method_checksum").empty(); }

}  // namespace

std::vector<std::string> unequal_conditions(const std::vector<Entry>& entries) {
  std::vector<std::string> notes;
  for (const auto& own : entries) {
    if (!is_in_python(own)) continue;
    std::map<std::vector<std::string>, std::vector<std::string>> others_by_conditions;
    for (const auto& other : entries) {
      if (is_in_python(other) || other.is_baseline() || !other.first().result->provenance.stage) continue;
      others_by_conditions[differing_conditions(own.first(), other.first())].push_back(other.name);
    }
    others_by_conditions.erase(std::vector<std::string>());
    for (const auto& [conditions, others] : others_by_conditions) {
      notes.push_back(
          fmt::format("{} differs from {} in {}.", own.name, fmt::join(others, ", "), fmt::join(conditions, ", ")));
    }
    if (own.first().result->provenance.course.contains("edited_method") ||
        own.first().result->provenance.map_flags.contains("edited_method")) {
      notes.push_back(fmt::format("The file of {} was edited after its training began.", own.name));
    }
  }
  return notes;
}

}  // namespace wsol::report
