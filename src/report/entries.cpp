#include "entries.hpp"

#include <fmt/ranges.h>

#include <array>
#include <set>

namespace wsol::report {
namespace {

struct KnownMethod {
  std::string_view flag;
  std::string_view name;
};

/// Other methods stand at the empty entry.
constexpr auto known_methods = std::to_array<KnownMethod>({{"cam", "CAM"},
                                                           {"has", "HaS"},
                                                           {"acol", "ACoL"},
                                                           {"spg", "SPG"},
                                                           {"adl", "ADL"},
                                                           {"cutmix", "CutMix"},
                                                           {"tscam", "TS-CAM"},
                                                           {"bas", "BAS"},
                                                           {"sat", "SAT"},
                                                           {"trilite", "TriLite"},
                                                           {"probe", "Probe"},
                                                           {"", ""},
                                                           {"fsl", "Few-shot"},
                                                           {"center", "Centre"}});
constexpr std::array<std::string_view, 3> benchmark_datasets{"ILSVRC", "CUB", "OpenImages"};

const KnownMethod* known_method(const std::string& flag) {
  const auto* known = std::ranges::find(known_methods, flag, &KnownMethod::flag);
  return known != known_methods.end() ? known : std::ranges::find(known_methods, "", &KnownMethod::flag);
}

std::string method_of(const Run& run) {
  const std::string known(known_method(run.method())->name);
  auto name = !known.empty() ? known : !run.method().empty() ? run.method() : run.name;
  if (!run.extractor().empty()) name += " + " + run.extractor();
  if (!run.setting("name").empty()) name = run.setting("name");
  const auto stage = unfinished_stage(*run.result);
  return stage.empty() ? name : fmt::format("{} at {}", name, stage);
}

/// "lr 0.01" for each setting in which the entries differ among themselves, with this one's value.
std::vector<std::string> distinctions(const Entry& entry, const std::vector<Entry*>& namesakes) {
  Settings own;
  for (const auto* other : namesakes) {
    for (const auto& found : experiment_differences(*entry.first().result, *other->first().result))
      own[found.name] = found.stored;
  }
  std::vector<std::string> texts;
  for (const auto& [name, value] : own) texts.push_back(fmt::format("{} {}", name, value.empty() ? "unset" : value));
  return texts;
}

void tell_apart(const std::vector<Entry*>& namesakes) {
  constexpr std::size_t most_in_a_name = 3;
  std::vector<std::string> brackets;
  for (auto* entry : namesakes) {
    auto texts = distinctions(*entry, namesakes);
    std::vector<std::string> runs;
    for (const auto* run : entry->runs) runs.push_back(run->name);
    entry->remark =
        fmt::format("{}{}{}", fmt::join(runs, ", "), texts.empty() ? "" : ", with ", fmt::join(texts, ", "));
    if (texts.size() > most_in_a_name) {
      texts.resize(most_in_a_name);
      texts.emplace_back("...");
    }
    brackets.push_back(fmt::format("{}", fmt::join(texts, ", ")));
  }
  for (std::size_t i = 0; i < namesakes.size(); ++i) {
    auto bracket = brackets[i];
    if (bracket.empty() || std::ranges::count(brackets, bracket) > 1) {
      bracket += (bracket.empty() ? "" : "; ") + namesakes[i]->first().name;
    }
    namesakes[i]->name = fmt::format("{} ({})", namesakes[i]->method, bracket);
  }
}

}  // namespace

Repeats Entry::results() const {
  Repeats repeats;
  for (const auto* run : runs) repeats.push_back(&*run->result);
  return repeats;
}

bool Entry::is_baseline() const { return first().method() == "fsl" || first().method() == "center"; }

bool Entry::is_as_in_paper() const {
  return first().setting("name").empty() && first().extractor().empty() && unfinished_stage(*first().result).empty();
}

std::ptrdiff_t Entry::place() const {
  const bool is_a_users_own = !first().setting("name").empty() && !is_baseline();
  const auto* named_so = std::ranges::find(known_methods, method, &KnownMethod::name);
  if (named_so != known_methods.end()) return named_so - known_methods.begin();
  return known_method(is_a_users_own ? "" : first().method()) - known_methods.begin();
}

std::vector<Entry> make_entries(const Runs& runs) {
  std::map<const Result*, const Run*> run_of;
  std::vector<const Result*> results;
  for (const auto* run : runs) run_of[results.emplace_back(&*run->result)] = run;
  std::vector<Entry> entries;
  for (const auto& repeats : group_repeats(results)) {
    auto& entry = entries.emplace_back();
    for (const auto* result : repeats) entry.runs.push_back(run_of.at(result));
    entry.name = entry.method = method_of(entry.first());
  }
  std::map<std::string, std::vector<Entry*>> by_method;
  for (auto& entry : entries) by_method[entry.method].push_back(&entry);
  for (const auto& [method, namesakes] : by_method) {
    if (namesakes.size() > 1) tell_apart(namesakes);
  }
  // A user's own name may be just what those brackets made of another.
  std::set<std::string> taken;
  for (auto& entry : entries) {
    while (!taken.insert(entry.name).second) entry.name += fmt::format(" ({})", entry.first().name);
  }
  return entries;
}

std::vector<Runs> comparable_runs(const std::vector<Run>& runs) {
  Runs scored;
  for (const auto& run : runs) {
    if (run.result) scored.push_back(&run);
  }
  std::ranges::stable_sort(scored, {},
                           [](const Run* run) { return std::ranges::find(benchmark_datasets, run->result->dataset); });
  return partition(scored, [](const Run* run) {
    const auto& result = *run->result;
    return std::tuple(result.dataset, result.split, result.fingerprint, result.metric, result.rule.interval,
                      result.rule.has_masks ? std::vector<int>() : result.rule.headline_ious());
  });
}

}  // namespace wsol::report
