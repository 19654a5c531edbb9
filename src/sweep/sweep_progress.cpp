#include "wsol/sweep/sweep_progress.hpp"

#include "wsol/core/json.hpp"

namespace wsol {
namespace {

constexpr int progress_version = 1;
constexpr const char* progress_file = "progress.json";

}  // namespace

void write_sweep_progress(const fs::path& folder, const SweepProgress& progress) {
  auto goals = nlohmann::json::array();
  for (const auto& [trial, last_epoch] : progress.goals) goals.push_back({trial, last_epoch});
  const nlohmann::json file{{"format_version", progress_version},
                            {"trials", progress.trials},
                            {"goals", std::move(goals)},
                            {"last_round", progress.is_last_round}};
  write_file(folder / progress_file, file.dump() + '\n');
}

void remove_sweep_progress(const fs::path& folder) { fs::remove(folder / progress_file); }

std::optional<SweepProgress> read_sweep_progress(const fs::path& folder) {
  const auto path = folder / progress_file;
  if (!fs::exists(path)) return std::nullopt;
  try {
    const auto file = read_json(path);
    if (file.at("format_version").get<int>() > progress_version) {
      throw InputError("{} is from a later wsol_dist; upgrade it", path);
    }
    SweepProgress progress{.trials = file.at("trials"), .is_last_round = file.at("last_round")};
    for (const auto& goal : file.at("goals")) progress.goals.push_back({goal.at(0), goal.at(1)});
    return progress;
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{} is malformed: {}; it can be deleted", path, error.what());
  }
}

fs::path trial_subfolder(std::int64_t trial) { return fmt::format("trials/{:05}", trial); }

}  // namespace wsol
