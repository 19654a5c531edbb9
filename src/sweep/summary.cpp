#include "wsol/sweep/summary.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "wsol/core/error.hpp"
#include "wsol/core/files.hpp"
#include "wsol/core/json.hpp"
#include "wsol/core/text.hpp"
#include "wsol/records/formats.hpp"
#include "wsol/records/layout.hpp"

namespace wsol {
namespace {

using nlohmann::json;

/// In TrialStatus's order.
constexpr auto status_names =
    std::to_array<std::string_view>({"pending", "finished", "diverged", "out_of_memory", "halved"});

std::string format_csv(const std::vector<TrialSummary>& trials) {
  std::set<std::string> varied;
  for (const auto& trial : trials) {
    for (const auto& [name, value] : trial.varied) varied.insert(name);
  }
  std::vector<std::string> row{"trial", "contest",   "status", "epochs_done", "val_localization",
                               "loss",  "converged", "winner"};
  row.insert(row.end(), varied.begin(), varied.end());
  auto text = csv_line(row);
  const auto figure = [](std::optional<double> value) { return value ? fmt::to_string(*value) : ""; };
  for (const auto& trial : trials) {
    const char* converged = trial.failed_to_converge() ? "FALSE" : trial.status == TrialStatus::finished ? "TRUE" : "";
    row = {fmt::to_string(trial.index),
           trial.cell,
           name_of(trial.status),
           fmt::to_string(trial.epochs),
           figure(trial.localization),
           figure(trial.loss),
           converged,
           trial.is_winner ? "TRUE" : "FALSE"};
    for (const auto& name : varied) row.push_back(trial.varied.contains(name) ? trial.varied.at(name) : "");
    text += csv_line(row);
  }
  return text;
}

}  // namespace

std::string name_of(TrialStatus status) { return std::string(status_names.at(static_cast<std::size_t>(status))); }

std::optional<TrialStatus> trial_status_named(std::string_view name) {
  const auto* found = std::ranges::find(status_names, name);
  if (found == status_names.end()) return std::nullopt;
  return static_cast<TrialStatus>(found - status_names.begin());
}

void write_sweep_summary(const fs::path& folder, const SweepSummary& summary) {
  auto trials = json::array();
  for (const auto& trial : summary.trials) {
    auto& entry = trials.emplace_back(json{{"index", trial.index},
                                           {"status", name_of(trial.status)},
                                           {"contest", trial.cell},
                                           {"varied", trial.varied},
                                           {"epochs", trial.epochs},
                                           {"winner", trial.is_winner}});
    if (trial.localization) entry["localization"] = *trial.localization;
    if (trial.loss) entry["loss"] = *trial.loss;
  }
  const json file{{"format_version", formats::sweep_summary.version},
                  {"halving_factor", summary.halving_factor},
                  {"winners", summary.winners},
                  {"trials", std::move(trials)}};
  write_file(SweepLayout{folder}.table, format_csv(summary.trials));
  write_file(SweepLayout{folder}.summary, file.dump(1) + '\n');
}

std::optional<SweepSummary> read_sweep_summary(const fs::path& folder) {
  const auto path = SweepLayout{folder}.summary;
  if (!fs::is_regular_file(path)) return std::nullopt;
  constexpr const char* remedy = "running the sweep's command again rewrites it";
  SweepSummary summary;
  formats::sweep_summary.read(path, remedy, [&](const json& file) {
    file.at("winners").get_to(summary.winners);
    file.at("halving_factor").get_to(summary.halving_factor);
    for (const auto& entry : file.at("trials")) {
      const auto figure = [&](const char* name) {
        return entry.contains(name) ? std::optional(entry[name].get<double>()) : std::nullopt;
      };
      const std::string name = entry.at("status");
      const auto status = trial_status_named(name);
      if (!status) throw InputError("{} has the unknown status '{:.40}'; {}", path, name, remedy);
      summary.trials.push_back({entry.at("index"), *status, entry.at("contest"), entry.at("varied"), entry.at("epochs"),
                                figure("localization"), figure("loss"), entry.at("winner")});
    }
  });
  return summary;
}

}  // namespace wsol
