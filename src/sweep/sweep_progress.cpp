#include "wsol/sweep/sweep_progress.hpp"

#include "wsol/core/json.hpp"
#include "wsol/records/formats.hpp"
#include "wsol/records/layout.hpp"

namespace wsol {

void write_sweep_progress(const fs::path& folder, const SweepProgress& progress) {
  auto goals = nlohmann::json::array();
  for (const auto& [trial, last_epoch] : progress.goals) goals.push_back({trial, last_epoch});
  const nlohmann::json file{{"format_version", formats::progress.version},
                            {"trials", progress.trials},
                            {"goals", std::move(goals)},
                            {"last_round", progress.is_last_round}};
  write_file(SweepLayout{folder}.progress, file.dump() + '\n');
}

std::optional<SweepProgress> read_sweep_progress(const fs::path& folder) {
  const auto path = SweepLayout{folder}.progress;
  if (!fs::exists(path)) return std::nullopt;
  SweepProgress progress;
  formats::progress.read(path, "it can be deleted", [&](const nlohmann::json& file) {
    progress = {.trials = file.at("trials"), .is_last_round = file.at("last_round")};
    for (const auto& goal : file.at("goals")) progress.goals.push_back({goal.at(0), goal.at(1)});
  });
  return progress;
}

}  // namespace wsol
