#include "subjects.hpp"

#include <algorithm>
#include <set>

#include "wsol/core/error.hpp"
#include "wsol/records/repeats_layout.hpp"

namespace wsol::report {
namespace {

void add_winners(const fs::path& folder, const SweepSummary& sweep, Subjects& subjects) {
  const auto& name = subjects.names.back();
  if (sweep.halving_factor > 0) {
    subjects.notes.push_back(
        fmt::format("The sweep {} used successive halving (factor {}), so it is not the benchmark's search.", name,
                    sweep.halving_factor));
  }
  if (sweep.winners.empty()) subjects.notes.push_back(fmt::format("The sweep {} has no tested winner.", name));
  for (const auto& winner : sweep.winners) {
    if (fs::exists(folder / winner)) {
      subjects.runs.push_back(read_run(folder / winner, name / winner));
      subjects.runs.back().search_trials =
          std::ranges::count(sweep.trials, winner.parent_path().filename().string(), &TrialSummary::cell);
    } else {
      subjects.notes.push_back(fmt::format("The winner's folder {} is missing.", folder / winner));
    }
  }
}

void give_maps(const std::vector<std::string>& maps, std::vector<Run>& runs) {
  auto next = maps.begin();
  for (auto& run : runs) {
    if (next != maps.end() && run.result && run.result->source.contains("python")) run.given_maps = *next++;
  }
  if (next != maps.end())
    throw InputError("--scoremap_root has {}, but no further result was saved from Python", *next);
}

void add_seeds(const RepeatsLayout& repeats, Subjects& subjects) {
  const auto& name = subjects.names.back();
  for (const auto& run : repeats.runs()) {
    if (fs::exists(run.metrics) || fs::exists(run.result))
      subjects.runs.push_back(read_run(run.folder, name / run.folder.lexically_relative(repeats.folder)));
    if (!fs::exists(run.result))
      subjects.notes.push_back(fmt::format("Seed {} of {} has no test result.", run.folder.filename(), name));
  }
}

}  // namespace

Subjects read_subjects(const std::vector<fs::path>& inputs, const std::vector<std::string>& python_maps) {
  Subjects subjects;
  std::set<fs::path> seen;
  std::multiset<fs::path> file_names;
  for (const auto& input : inputs) {
    if (!fs::exists(input)) throw InputError("{} does not exist; name run folders, results or sweep folders", input);
    if (seen.insert(fs::canonical(input)).second) file_names.insert(fs::canonical(input).filename());
  }
  for (const auto& input : inputs) {
    const auto path = fs::canonical(input);
    if (seen.erase(path) == 0) continue;
    subjects.names.push_back(file_names.count(path.filename()) == 1 ? path.filename() : input);
    auto sweep = read_sweep_summary(input);
    if (sweep) {
      add_winners(input, *sweep, subjects);
    } else if (const RepeatsLayout repeats{input}; repeats.is_repeats()) {
      add_seeds(repeats, subjects);
    } else {
      subjects.runs.push_back(read_run(input, subjects.names.back()));
    }
    if (file_names.size() == 1) subjects.sweep = std::move(sweep);
  }
  give_maps(python_maps, subjects.runs);
  return subjects;
}

}  // namespace wsol::report
