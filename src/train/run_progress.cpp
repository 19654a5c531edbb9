#include "wsol/train/run_progress.hpp"

#include <fstream>

#include "wsol/core/json.hpp"
#include "wsol/core/text.hpp"
#include "wsol/train/run_folder.hpp"

namespace wsol {
namespace {

constexpr int progress_version = 1;

}  // namespace

void write_run_progress(const fs::path& run_folder, const RunProgress& progress) {
  nlohmann::ordered_json file{
      {"format_version", progress_version}, {"epochs", progress.epochs}, {"epochs_done", progress.epochs_done}};
  if (progress.seconds_per_epoch) file["seconds_per_epoch"] = *progress.seconds_per_epoch;
  write_file(run_folder / run_files::progress, file.dump() + '\n');
}

std::optional<RunProgress> read_run_progress(const fs::path& run_folder) {
  const auto path = run_folder / run_files::progress;
  if (!fs::exists(path)) return std::nullopt;
  try {
    const auto file = read_json(path, max_settings_bytes);
    if (file.at("format_version").get<int>() > progress_version) {
      throw InputError("{} is from a later wsol_dist; upgrade it", path);
    }
    RunProgress progress{file.at("epochs"), file.at("epochs_done")};
    if (file.contains("seconds_per_epoch")) progress.seconds_per_epoch = file.at("seconds_per_epoch").get<double>();
    return progress;
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{} is malformed: {}; it can be deleted", path, error.what());
  }
}

std::string last_log_line(const fs::path& run_folder) {
  const auto log = run_folder / run_files::log;
  if (!fs::is_regular_file(log)) return "";
  constexpr std::uintmax_t longest = 16384;
  std::string end(std::min(fs::file_size(log), longest), '\0');
  std::ifstream(log, std::ios::binary).seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
  const auto lines = split_words(end, "\n");
  return lines.empty() ? "" : lines.back();
}

}  // namespace wsol
